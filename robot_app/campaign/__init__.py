"""Many simulated missions, and what they show together."""
