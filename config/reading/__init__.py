"""What `config.mission_file` reads and checks with: text, YAML, and the files of a robot."""
