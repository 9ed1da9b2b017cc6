"""ROS 2 robots and lasers, with no ROS installed. Only `node.py` needs the `ros2` extra, so logs do not."""
