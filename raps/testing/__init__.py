"""Tests written beside the RAPs: the real executor, scripted skills, and a clock that jumps."""
