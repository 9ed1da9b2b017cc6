"""ROS 2's rules for the names of topics and namespaces."""

import re

from config.errors import InputError

_NAME = re.compile(r"(/[A-Za-z_][A-Za-z0-9_]*)+")
_LONGEST = 240


def full_name(name: str, namespace: str = "") -> str:
    """A name without a leading slash lies in the namespace, which is itself a full name or empty."""
    full = name if name.startswith("/") else f"{namespace}/{name}"
    if len(full) > _LONGEST or not _NAME.fullmatch(full):
        raise InputError(
            f"{name[:_LONGEST]!r} is no ROS 2 name: that is words of letters, digits and _ between "
            f"single slashes, none starting with a digit, and at most {_LONGEST} characters in all"
        )
    return full


def full_namespace(name: str) -> str:
    """The root namespace is empty."""
    return "" if name in ("", "/") else full_name(name.removesuffix("/"))
