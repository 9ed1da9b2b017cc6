"""Looking back at a log: replaying it, and rebuilding what the robot knew and why it acted."""
