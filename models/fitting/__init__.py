"""Builds a model library from labelled pictures, with nothing pretrained."""
