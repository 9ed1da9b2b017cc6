"""A model library: the views of each type of object, and the cascade fitted to them."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from models.images import Image, decode_image, encode_png

FORMAT = 1
MANIFEST = "library.json"


@dataclass(frozen=True, eq=False)
class Model:
    """One view of one object. The last three fields are None for a view from a photograph."""

    name: str
    type: str
    image: Image  # the smallest crop that holds the object
    edges: NDArray[np.uint8]  # 0 or 1, the same size: cut from the whole frame's edge bitmap
    distance_m: float | None = None  # from the paddle tips
    tilt_deg: float | None = None
    base_rows: tuple[int, int] | None = None  # lowest and highest row of its base, from the frame's bottom


class _View(BaseModel):
    name: str
    type: str
    distance_m: float | None = None
    tilt_deg: float | None = None
    base_rows: tuple[int, int] | None = None


class _Manifest(BaseModel):
    format: int
    types: tuple[str, ...]
    working_side_px: int
    models: list[_View]


@dataclass(frozen=True, eq=False)
class Library:
    types: tuple[str, ...]
    models: tuple[Model, ...]
    working_side_px: int  # images are shrunk to this longer side, at which the models were cut
    arrays: Mapping[str, NDArray[np.float32]]

    @classmethod
    def shipped(cls) -> Library:
        folder = resources.files("models") / "data"
        return cls._read(lambda name: folder.joinpath(name).read_bytes())

    @classmethod
    def load(cls, folder: Path) -> Library:
        return cls._read(lambda name: (folder / name).read_bytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> Library:
        return cls._read(zipfile.ZipFile(io.BytesIO(data)).read)

    def save(self, folder: Path) -> None:
        for name, data in self._files().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, data in self._files().items():
                archive.writestr(zipfile.ZipInfo(name), data)
        return buffer.getvalue()

    def _files(self) -> dict[str, bytes]:
        views = [_View.model_validate(model, from_attributes=True) for model in self.models]
        manifest = _Manifest(
            format=FORMAT, types=self.types, working_side_px=self.working_side_px, models=views
        )
        files = {MANIFEST: manifest.model_dump_json(indent=1).encode()}
        for index, model in enumerate(self.models):
            files[f"views/{index}.png"] = encode_png(model.image)
            files[f"views/{index}-edges.png"] = encode_png(model.edges * np.uint8(255))
        return files

    @classmethod
    def _read(cls, read: Callable[[str], bytes]) -> Library:
        manifest = _Manifest.model_validate_json(read(MANIFEST))
        models = []
        for index, view in enumerate(manifest.models):
            image = decode_image(read(f"views/{index}.png"), view.name)
            edges = decode_image(read(f"views/{index}-edges.png"), view.name)[:, :, 0] // np.uint8(255)
            models.append(Model(image=image, edges=edges, **view.model_dump()))
        return cls(manifest.types, tuple(models), manifest.working_side_px, {})
