"""A log as the page reads it: an overview of the whole, and any few seconds in full."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, takewhile
from operator import itemgetter
from typing import Any, NamedTuple

from config.geometry import COVERAGE_CELL_M
from robot_app.console.histories import Histories
from robot_app.console.pending import Pending
from robot_app.console.report import describe_report
from robot_app.console.scene import Json, Scene
from robot_app.control.queries import QueryDesk
from robot_app.session.log.reader import Cycle, LogReader

SEGMENT_S = 5.0
CHECKPOINT_INTERVAL_S = 15.0


class _Checkpoint(NamedTuple):
    time_s: float
    next_chunk: int
    scene: Scene


class Recording:
    """One pass over the log leaves checkpoints, so that a seek reads only the seconds since the last."""

    def __init__(self, reader: LogReader) -> None:
        self._reader, self.path = reader, reader.path
        self._head = Scene(reader)
        self._checkpoints = [_Checkpoint(-math.inf, 0, self._head.copy())]
        self._chunks_read = 0
        self._histories, self._pending = Histories(), Pending()
        self.frames = 0
        self.catch_up()

    @property
    def end_s(self) -> float:
        return self._head.state.time_s

    def catch_up(self) -> None:
        self._reader.catch_up()
        while self._chunks_read < len(self._reader.chunks):
            for cycle in self._reader.chunk(self._chunks_read):
                self._head.advance(cycle)
                self._histories.note(cycle, self._head)
                self._pending.note(cycle, self._head)
                self.frames += cycle.raw_image is not None
            self._chunks_read += 1
            if self.end_s >= self._checkpoints[-1].time_s + CHECKPOINT_INTERVAL_S:
                self._checkpoints.append(_Checkpoint(self.end_s, self._chunks_read, self._head.copy()))

    def session(self) -> Json:
        preamble = self._reader.preamble
        return {
            "name": self._reader.path.name,
            "robot": preamble.robot,
            "seed": preamble.seed,
            "mission": preamble.mission,
            "types": preamble.types,
            "origin": preamble.fork,
            "segmentSeconds": SEGMENT_S,
            "coverageCell": COVERAGE_CELL_M,
        }

    def overview(self, after_s: float = -math.inf) -> Json:
        """The state of the log's end, and whatever its histories have gained since `after_s`."""
        closing = self._reader.closing
        report = describe_report(closing.report, closing.traceback) if closing and closing.report else None
        return {
            "end": self.end_s if self._chunks_read else None,
            "truncated": self._reader.truncated,
            "report": report,
            **self._pending.describe(self._head),
            **self._histories.after(after_s),
        }

    def segment(self, index: int, frame_gap_s: float = 0.0) -> list[Json]:
        """A whole moment, the last before the segment if there is one, and then each cycle's changes.

        Frames less than `frame_gap_s` after the last one shown are left out.
        """
        start_s, end_s = index * SEGMENT_S, (index + 1) * SEGMENT_S
        scene, cycles = self._from_before(start_s)
        moments: list[Json] = []
        next_frame_s = start_s + frame_gap_s
        for cycle in cycles:
            time_s = cycle.input.time_s
            if cycle.number and time_s >= end_s:
                break
            if cycle.number and time_s >= start_s and not moments:
                moments.append(scene.whole())
            scene.advance(cycle)
            if moments:
                moments.append(scene.changes(cycle, with_frame=time_s >= next_frame_s))
                if "frame" in moments[-1]:
                    next_frame_s = time_s + frame_gap_s
        return moments or [scene.whole()]

    def solve(self, query: str, time_s: float) -> list[dict[str, str]]:
        """The bindings for which a query held at that moment. Raises RapError."""
        scene, cycles = self._from_before(time_s)
        for cycle in takewhile(lambda cycle: cycle.input.time_s <= time_s, cycles):
            scene.advance(cycle)
        facts = [(_as_value(held.fact), held.since_s) for held in scene.state.facts.values()]
        solutions = self._query_desk.solve(query, facts, time_s)
        return [{name: scene.as_typed(value) for name, value in each.items()} for each in solutions]

    @cached_property
    def _query_desk(self) -> QueryDesk:
        return QueryDesk(self._reader.preamble.rap_sources)

    def _from_before(self, time_s: float) -> tuple[Scene, Iterator[Cycle]]:
        """The scene of the last checkpoint before a moment, and the cycles that follow it."""
        checkpoint = self._checkpoints[bisect_left(self._checkpoints, time_s, key=itemgetter(0)) - 1]
        chunks = map(self._reader.chunk, range(checkpoint.next_chunk, self._chunks_read))
        return checkpoint.scene.copy(), chain.from_iterable(chunks)


def _as_value(logged: Any) -> Any:
    return tuple(map(_as_value, logged)) if isinstance(logged, list) else logged
