"""The simulated robot and its world. Only scoring and the console's overlay may read its truth."""
