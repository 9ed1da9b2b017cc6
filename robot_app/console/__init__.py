"""The web console. It shows whatever a log holds, so a live run and an old one look the same."""
