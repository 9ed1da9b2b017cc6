"""The bottom tier: perception, localisation, navigation and gripper skills."""
