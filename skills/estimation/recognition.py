"""Runs the mission's detector, at most once on each picture."""

from collections.abc import Mapping

from memory import Memory
from models.detection import Detection
from models.detector import Detector
from models.recogniser import Recogniser
from skills.world.camera import Picture


class Recognition:
    """The newest note `(recognise-by METRIC)` names the detector. Without one, it is the default."""

    def __init__(self, recogniser: Recogniser, detectors: Mapping[str, Detector], memory: Memory) -> None:
        self.recogniser, self._detectors, self._memory = recogniser, detectors, memory
        self.types = detectors["default"].types or recogniser.library.types
        self._picture: Picture | None = None
        self._detections: list[Detection] = []
        self.recalled: list[Detection] | None = None  # what a log says of this cycle's picture, in a fork

    def detect(self, picture: Picture) -> list[Detection]:
        if picture is not self._picture:
            found = self.recalled
            self._detections = (
                self._detector().detect(picture.image, picture.view) if found is None else found
            )
            self._picture = picture
        return self._detections

    @property
    def sure_score(self) -> float:
        return self._detector().sure_score

    def found_in(self, picture: Picture) -> list[Detection] | None:
        """Returns None unless a skill has had this picture recognised."""
        return self._detections if picture is self._picture else None

    def _detector(self) -> Detector:
        notes = self._memory.facts("recognise-by")
        metric = notes[-1][1] if notes else "default"
        if metric not in self._detectors:
            raise ValueError(f"there is no metric {metric}; choose from {', '.join(self._detectors)}")
        return self._detectors[metric]
