"""Typed settings, map readers, and the shipped robot and mission files."""
