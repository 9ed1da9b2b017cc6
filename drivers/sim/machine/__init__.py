"""The simulated Pioneer as a machine: its rigid bodies, gripper, encoders and sonar."""
