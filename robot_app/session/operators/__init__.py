"""Whoever and whatever watches a session or steps into it. Their events are logged as inputs."""
