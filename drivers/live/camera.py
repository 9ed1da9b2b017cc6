"""A device, stream or video file, read without pause so that the frame on offer is always the newest."""

import os
import re
import threading
import time
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from config.errors import InputError

_OPEN_TIMEOUT_S, _READ_TIMEOUT_S = 3.0, 1.5
_REOPEN_INTERVAL_S = 0.5
_DEFAULT_FILE_RATE_HZ = 10.0
# By default FFmpeg studies seconds of a stream before it gives the first frame.
_STREAM_OPTIONS = "fflags;nobuffer|flags;low_delay|analyzeduration;1|fpsprobesize;0"


class Picture(NamedTuple):
    arrived_s: float  # by `time.monotonic`
    image: NDArray[np.uint8]  # BGR, at the camera's own size
    is_repeat: bool  # identical to the one before, which a working sensor's noise rules out


class LiveCamera:
    """`source` is a device's number or path, a URL, or a video file, which plays in real time and repeats."""

    def __init__(self, source: str) -> None:
        self.name = re.sub(r"//[^/]*@", "//", source)  # without any password
        self.newest: Picture | None = None
        self.frames = 0
        self._source = source
        self._is_stream = "://" in source
        self._is_file = not self._is_stream and not source.isdecimal() and Path(source).is_file()
        if not (self._is_stream or source.isdecimal() or Path(source).exists()):
            raise InputError(f"camera {self.name}: there is no such device or file")
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        if self._is_stream:
            os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", _STREAM_OPTIONS)
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._has_tried, self._is_closed = threading.Event(), threading.Event()
        self._reader = threading.Thread(target=self._read_forever, name="camera", daemon=True)
        self._reader.start()

    def await_first_frame(self) -> None:
        self._has_tried.wait(_OPEN_TIMEOUT_S + _READ_TIMEOUT_S)
        if self.newest is None:
            if self._is_stream:
                cause = "no video comes from it: check the URL, and that the camera is on"
            elif self._is_file:
                cause = "not a video that OpenCV can read"
            else:
                cause = (
                    "it gives no picture: check that it is plugged in, and that no other program is using it"
                )
            raise InputError(f"camera {self.name}: {cause}")

    def close(self) -> None:
        self._is_closed.set()
        self._reader.join(_OPEN_TIMEOUT_S + _READ_TIMEOUT_S)

    def _open(self) -> cv2.VideoCapture:
        if not (self._is_stream or self._is_file):
            capture = cv2.VideoCapture(
                min(int(self._source), 99) if self._source.isdecimal() else self._source
            )
            capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)
            return capture
        options = {
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: round(1000 * _OPEN_TIMEOUT_S),
            cv2.CAP_PROP_READ_TIMEOUT_MSEC: round(1000 * _READ_TIMEOUT_S),
            cv2.CAP_PROP_N_THREADS: 1,  # each further thread holds a frame back
        }
        return cv2.VideoCapture(
            self._source, cv2.CAP_FFMPEG, [part for pair in options.items() for part in pair]
        )

    def _read_forever(self) -> None:
        while not self._is_closed.is_set():
            frames_before = self.frames
            capture = self._open()
            try:
                self._read_until_it_ends(capture)
            finally:
                capture.release()
                self._has_tried.set()
            if self.frames == frames_before:
                self._is_closed.wait(_REOPEN_INTERVAL_S)

    def _read_until_it_ends(self, capture: cv2.VideoCapture) -> None:
        rate_hz = capture.get(cv2.CAP_PROP_FPS)
        period_s = self._is_file / (rate_hz if 0.1 <= rate_hz <= 1000 else _DEFAULT_FILE_RATE_HZ)
        due_s = time.monotonic()
        while not self._is_closed.wait(max(0.0, due_s - time.monotonic())):
            if not capture.grab():
                return
            arrived_s = time.monotonic()
            is_decoded, image = capture.retrieve()
            if not is_decoded:
                return
            is_repeat = (
                not self._is_file and self.newest is not None and np.array_equal(image, self.newest.image)
            )
            self.newest = Picture(arrived_s, np.asarray(image, np.uint8), is_repeat)
            self.frames += 1
            self._has_tried.set()
            due_s += period_s
