"""Drawing maps, and making them from recordings."""
