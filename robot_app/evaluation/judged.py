"""What a person made of the robot's recognitions, in sessions run as the papers' experiment was."""

from collections.abc import Sequence

from robot_app.evaluation.scoring import Report
from robot_app.session.verdicts import Verdict

OUTCOMES = ("correct", "no_object", "wrong_type", "under_half_covered", "wrong_distance")


def evaluate_verdicts(verdicts: Sequence[Verdict]) -> Report:
    """Only what the robot reported was judged, so these are rates of being right, not of finding."""
    cells: dict[tuple[str, float | None, int], list[Verdict]] = {}
    for verdict in sorted(
        verdicts, key=lambda each: (each.type, each.predicted_distance_m or 0, each.tilt_deg)
    ):
        reported_m = verdict.predicted_distance_m
        cell = (
            verdict.type,
            None if reported_m is None else round(2 * reported_m) / 2,
            round(verdict.tilt_deg / 10) * 10,
        )
        cells.setdefault(cell, []).append(verdict)
    rows = [
        {"type": kind, "distance_m": distance_m, "tilt_deg": tilt_deg, **_tally(group)}
        for (kind, distance_m, tilt_deg), group in cells.items()
    ]
    return {"judged": _tally(verdicts) | {"cells": rows}}


def _tally(verdicts: Sequence[Verdict]) -> Report:
    outcomes = [_outcome(verdict) for verdict in verdicts]
    counts = {outcome: outcomes.count(outcome) for outcome in OUTCOMES}
    return {"verdicts": len(verdicts), "share_correct": counts["correct"] / len(verdicts), **counts}


def _outcome(verdict: Verdict) -> str:
    if verdict.correct:
        return "correct"
    if verdict.actual_type != verdict.type:
        return "wrong_type" if verdict.actual_type else "no_object"
    return "wrong_distance" if verdict.covers_half else "under_half_covered"
