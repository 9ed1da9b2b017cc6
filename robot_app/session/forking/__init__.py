"""Going on from a moment of a log, in the simulator."""
