"""A person's verdicts on the robot's recognitions, read back from the log of a judged session."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from config.errors import InputError
from config.geometry import FRAME_HEIGHT, FRAME_WIDTH
from models.boxes import Box, clipped
from robot_app.session.log.reader import Cycle, LogReader

DISTANCE_TOLERANCE_M = 0.2  # the paper's rule
COCO_FILE = "judged.json"


class Question(Struct):
    """The best match of one frame. It travels in the `pause` event that awaits the judge."""

    cycle: int  # whose frame it is
    type: str
    model: str
    score: float
    box: Box
    predicted_distance_m: float | None
    tilt_deg: float


class Answer(Struct, forbid_unknown_fields=True):
    cycle: int
    actual_type: Annotated[str, Meta(min_length=1, max_length=200)] | None  # None: no object there
    covers_half: bool = False
    measured_distance_m: Annotated[float, Meta(ge=0, le=20)] | None = None


class Ruling(Struct):
    """The details of a `verdict` event."""

    question: Question
    answer: Answer
    braking_m: float = 0.0  # how much nearer the robot came between the frame and the measurement


class Verdict(NamedTuple):
    time_s: float
    jpeg: bytes  # the judged frame, 160x120
    type: str  # what the robot saw
    model: str
    score: float
    box: Box
    predicted_distance_m: float | None
    tilt_deg: float
    actual_type: str | None  # what the judge saw in the whitened region; None: no object
    covers_half: bool  # the region covers at least half of that object
    distance_m: float | None  # paddle tips to object when the frame was taken: measured, plus braking

    @property
    def correct(self) -> bool:
        """The paper's rule: the right type, at least half covered, and the distance within 20 cm."""
        if self.actual_type != self.type or not self.covers_half:
            return False
        if self.distance_m is None or self.predicted_distance_m is None:
            return self.predicted_distance_m is None  # an uncalibrated model makes no claim to check
        return round(abs(self.distance_m - self.predicted_distance_m), 6) <= DISTANCE_TOLERANCE_M


def read_verdicts(log: Path) -> list[Verdict]:
    """The verdicts of a log as last corrected, in the order given. Empty if the session was not judged."""
    verdicts: dict[int, Verdict] = {}
    with LogReader(Path(log)) as reader:
        newest = None  # the cycle with the frame that a question is about, when it is asked
        asked: dict[int, Cycle] = {}
        for cycle in reader.cycles():
            for kind, details in cycle.input.events:
                if kind == "pause" and details and "question" in details and newest:
                    asked[newest.number] = newest
                elif kind == "verdict":
                    ruling = reader.convert(details, Ruling)
                    if not (frame := asked.get(ruling.question.cycle)):
                        raise InputError(f"{log}: the verdict at {cycle.input.time_s:.1f} s has no frame")
                    verdicts[frame.number] = _verdict(ruling, frame.input.time_s, reader.jpeg(frame) or b"")
            if cycle.raw_image is not None:
                newest = cycle
    return list(verdicts.values())


def export_coco(verdicts: Sequence[Verdict], folder: Path) -> int:
    """Writes the frames whose box the judge confirmed, under the judge's type. Returns how many.

    With none, it writes nothing.
    """
    confirmed = [verdict for verdict in verdicts if verdict.actual_type and verdict.covers_half]
    if not confirmed:
        return 0
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: not empty; choose a new folder")
    types = sorted({str(verdict.actual_type) for verdict in confirmed})
    coco: dict[str, list[dict[str, Any]]] = {
        "categories": [{"id": number, "name": name} for number, name in enumerate(types, 1)],
        "images": [],
        "annotations": [],
    }
    (folder / "images").mkdir(parents=True)
    for number, verdict in enumerate(confirmed, 1):
        name = f"images/{number:05}.jpg"
        (folder / name).write_bytes(verdict.jpeg)
        box = clipped(verdict.box, FRAME_WIDTH, FRAME_HEIGHT)
        coco["images"].append({"id": number, "file_name": name, "width": FRAME_WIDTH, "height": FRAME_HEIGHT})
        coco["annotations"].append(
            {
                "id": number,
                "image_id": number,
                "category_id": types.index(str(verdict.actual_type)) + 1,
                "bbox": box,
                "area": box[2] * box[3],
                "iscrowd": 0,
            }
        )
    (folder / COCO_FILE).write_text(json.dumps(coco, indent=1), encoding="utf-8")
    return len(confirmed)


def _verdict(ruling: Ruling, time_s: float, jpeg: bytes) -> Verdict:
    question, answer = ruling.question, ruling.answer
    measured_m = answer.measured_distance_m
    return Verdict(
        time_s,
        jpeg,
        question.type,
        question.model,
        question.score,
        question.box,
        question.predicted_distance_m,
        question.tilt_deg,
        answer.actual_type,
        answer.covers_half,
        None if measured_m is None else measured_m + ruling.braking_m,
    )
