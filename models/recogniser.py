"""Finds a library's objects in an image."""

from collections.abc import Collection

from config.geometry import CameraView
from models.detection import Detection
from models.images import Image
from models.library import Library

METRICS = ("default", "ehd", "chd", "colour", "correlation")


class Recogniser:
    def __init__(self, library: Library) -> None:
        self.library = library

    def warm_up(self) -> None:
        """Compiles the default metric's kernels, so that the first frame is as quick as the rest."""

    def detect(
        self,
        image: Image,
        view: CameraView | None,
        *,
        types: Collection[str] | None = None,
        metric: str = "default",
        threshold: float | None = None,
        top: int = 100,
    ) -> list[Detection]:
        """The best `top` detections, best first, with boxes in `image`'s own pixels.

        `view` is the camera's calibration, if known. `threshold` None is the metric's own default.
        """
        raise NotImplementedError
