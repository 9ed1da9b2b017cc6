"""What the recognition commands do."""
