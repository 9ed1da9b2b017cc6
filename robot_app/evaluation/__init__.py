"""Measures recognition: on simulated frames, on labelled photographs and from a judge's verdicts."""
