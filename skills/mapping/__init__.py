"""What the robot knows of the floor: walls, things in the way, and where it has looked."""
