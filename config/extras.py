"""The optional parts of an installation."""

from importlib.util import find_spec

from config.errors import InputError

DISTRIBUTION = "three-tier-robot"
_PACKAGES = {"plots": "matplotlib", "cluster": "distributed", "ros2": "cyclonedds"}


def require_extra(extra: str, user: str) -> None:
    """The project is on no package index, so the command names the extra's own package."""
    package = _PACKAGES[extra]
    if not find_spec(package):
        from importlib.metadata import requires  # slow to import

        wanted = next(line for line in requires(DISTRIBUTION) or () if line.startswith(package))
        commands = f'`pip install "{wanted.partition(";")[0]}"`, or in a clone `uv sync --extra {extra}`'
        raise InputError(f"{user} needs the extra {DISTRIBUTION}[{extra}]: run {commands}")
