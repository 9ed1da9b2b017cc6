"""The middle tier: reader, checker and executor of the RAP language."""

from typing import TYPE_CHECKING, Any

from raps.errors import RapError

if TYPE_CHECKING:
    from raps.execution.executor import Executor

__all__ = ["Executor", "RapError"]


def __getattr__(name: str) -> Any:
    """The executor loads on first use, so that commands which only report errors start quickly."""
    if name != "Executor":
        raise AttributeError(f"module 'raps' has no attribute {name!r}")
    from raps.execution.executor import Executor

    return Executor
