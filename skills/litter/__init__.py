"""Remembering litter, picking it up and putting it down."""
