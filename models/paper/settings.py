import math
from dataclasses import dataclass
from typing import Literal

from models.ehd.inputs import Shift, as_cost, as_count
from models.metrics import PAPER_METRICS


@dataclass(frozen=True)
class PaperSettings:
    """The defaults are those of the papers' experiments, but for `distinct`."""

    metric: str = "ehd"
    threshold: float = 0.6
    insert: float = 1
    delete: float = 1
    shift: Shift = 0.5
    row_step: int = 1
    column_step: int = 1
    score: Literal["paper", "dice"] = "paper"  # what a distance is divided by: the area, or the bits
    use_base_rows: bool = True
    use_floor_line: bool = True
    distinct: bool = True  # drops a match that overlaps a better one of its type

    def __post_init__(self) -> None:
        if self.metric not in PAPER_METRICS:
            raise ValueError(f"there is no metric {self.metric!r}; choose from {', '.join(PAPER_METRICS)}")
        if not math.isfinite(self.threshold):
            raise ValueError(f"the threshold must be a finite number, not {self.threshold}")
        as_count(self.row_step, "the row step", 1)
        as_count(self.column_step, "the column step", 1)
        as_cost(self.insert, "insert")
        as_cost(self.delete, "delete")
        if not callable(self.shift):
            as_cost(self.shift, "shift", may_be_infinite=True)
