"""The work of `run` and `replay`, apart from their options so that `--help` imports none of it."""
