"""The Pioneer link, gripper, camera head and cameras, and the simulator behind the same bytes."""
