"""The middle tier: reader, checker and executor of the RAP language."""

from raps.errors import RapError
from raps.execution.executor import Executor

__all__ = ["Executor", "RapError"]
