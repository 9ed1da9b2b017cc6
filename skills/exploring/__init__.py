"""Exploring a floor of which the robot has no map."""
