"""The simulator as a robot on a real port, in real time."""
