import sys
from collections.abc import Iterator
from contextlib import contextmanager

from models.fitting.fit import Progress


@contextmanager
def reporting() -> Iterator[Progress]:
    """A bar for each stage on a terminal; otherwise a line as each begins."""
    if not sys.stderr.isatty():
        begun: set[str] = set()

        def announce(stage: str, _: float) -> None:
            if stage not in begun:
                begun.add(stage)
                print(stage, file=sys.stderr, flush=True)

        yield announce
        return

    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bars:
        bar, current = bars.add_task("", total=1), ""

        def advance(stage: str, share: float) -> None:
            nonlocal current
            if stage != current:
                bars.reset(bar, description=(current := stage))
            bars.update(bar, completed=share)

        yield advance
