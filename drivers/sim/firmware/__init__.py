"""The simulated Pioneer's microcontroller: P2OS bytes on one side, a `Body` on the other."""
