"""Assembles a page as one document, for a server and for a file to share."""

import base64
import gzip
import hashlib
import posixpath
import re
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Literal

from robot_app.console.recording import SEGMENT_S, Recording
from robot_app.console.scene import Json
from robot_app.outputs import PAGE, write_output
from robot_app.session.log.format import encode

MAX_SHARED_FRAMES = 2500  # about 20 MB
_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)


def render_page(name: Literal["console", "editor"], embedded: Json | None = None) -> str:
    """Its policy lets it run its own script alone, and reach no server but the one that sent it."""
    script = _joined_modules(f"{name}/main.js", set())
    return Template(_static("shared/document.html")).substitute(
        style=_static("shared/style.css") + _static(f"{name}/style.css"),
        body=Template(_static(f"{name}/page.html")).substitute(map=_static("shared/map.html")),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        embedded=encode(embedded).decode(),
    )


def write_shareable_page(recording: Recording, notes: Json, path: Path) -> None:
    """A long log keeps every cycle but only some of its frames, so that the file can be sent."""
    frame_gap_s = recording.end_s / MAX_SHARED_FRAMES if recording.frames > MAX_SHARED_FRAMES else 0.0
    segments = range(int(recording.end_s / SEGMENT_S) + 1)
    embedded = {
        "session": _packed(recording.session() | {"frameGapSeconds": frame_gap_s}),
        "overview": _packed(recording.overview() | notes),
        "segments": [_packed(recording.segment(index, frame_gap_s)) for index in segments],
    }
    write_output(path, PAGE, render_page("console", embedded).encode())


def _packed(content: object) -> bytes:
    """JSON carries bytes as base64, in which no word of a user's can end the page's script."""
    return gzip.compress(encode(content), compresslevel=3, mtime=0)


def _static(path: str) -> str:
    return files("robot_app.console").joinpath("static", path).read_text(encoding="utf-8")


def _joined_modules(path: str, joined: set[str]) -> str:
    """Puts each module once, after those that it imports. Their top-level names must therefore differ."""
    if path in joined:
        return ""
    joined.add(path)
    source, folder = _static(path), posixpath.dirname(path)
    imported = [posixpath.normpath(f"{folder}/{each}") for each in _IMPORT.findall(source)]
    return "".join(_joined_modules(each, joined) for each in imported) + _IMPORT.sub("", source)
