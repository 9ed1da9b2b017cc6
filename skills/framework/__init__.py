"""What a skill is, and how skills are declared, loaded and run."""
