"""The names of the ways to recognise. It imports nothing heavy, since `--help` and `rap check` list them."""

from typing import Literal, get_args

from config.errors import InputError

Metric = Literal["default", "ehd", "chd", "colour", "correlation", "ehd-columns", "ehd-colour"]
METRICS: tuple[str, ...] = get_args(Metric)
PAPER_METRICS = METRICS[1:]


def require_metric(name: str) -> None:
    if name not in METRICS:
        raise InputError(f"--metric: there is no {name!r}; choose from {', '.join(METRICS)}")
