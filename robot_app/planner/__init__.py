"""The top tier: what to do next."""
