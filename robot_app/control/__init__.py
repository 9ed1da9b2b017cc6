"""The controller: a deterministic function from time, bytes and pixels to bytes."""
