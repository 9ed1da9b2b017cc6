"""The parts of `PioneerClient`. None reads a clock or touches a port."""
