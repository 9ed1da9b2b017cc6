"""A model library: the views of each type of object, and the cascade fitted to them."""

from __future__ import annotations

import io
import os
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from config.errors import InputError
from models.cascade.network import Design, Network
from models.cascade.stages import Cascade, Search
from models.images import Image, decode_image, encode_png
from models.manifest import FORMAT, MANIFEST, Manifest, Stage, View, read_manifest

Reader = Callable[[str], bytes]
_STAGES = ("screen", "verifier", "inspector")


@dataclass(frozen=True, eq=False)
class Model:
    """Holds one view of one object. The last three fields are None for a view from a photograph."""

    name: str
    type: str
    image: Image  # the smallest crop that holds the object
    edges: NDArray[np.uint8]  # 0 or 1, the same size: cut from the whole frame's edge bitmap
    distance_m: float | None = None  # from the paddle tips
    tilt_deg: float | None = None
    base_rows: tuple[int, int] | None = None  # lowest and highest row of its base, from the frame's bottom


@dataclass(frozen=True, eq=False)
class Library:
    types: tuple[str, ...]
    models: tuple[Model, ...]
    working_side_px: int  # images are shrunk to this longer side, at which the models were cut
    cascade: Cascade

    @classmethod
    def shipped(cls) -> Library:
        folder = resources.files("models") / "data"
        return cls._read(lambda name: folder.joinpath(name).read_bytes(), str(folder))

    @classmethod
    def load(cls, folder: Path | None) -> Library:
        """Reads the library in `folder`, or the shipped one if that is None."""
        if folder is None:
            return cls.shipped()
        if not (folder / MANIFEST).is_file():
            cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
            raise InputError(f"{folder}: not a model library: {cause}. `models build` makes one")
        return cls._read(lambda name: (folder / name).read_bytes(), str(folder))

    @classmethod
    def from_bytes(cls, data: bytes) -> Library:
        try:
            return cls._read(zipfile.ZipFile(io.BytesIO(data)).read, "the log's models")
        except (zipfile.BadZipFile, KeyError) as error:
            raise InputError(f"the log's models are damaged: {error}") from None

    def save(self, folder: Path) -> None:
        """Writes into a new or empty folder; the manifest goes last, so a part is never taken for all."""
        require_writable(folder)
        for name, data in self._files().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)

    def to_bytes(self) -> bytes:
        """Returns the folder as a ZIP archive, which is the same every time."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, data in self._files().items():
                archive.writestr(zipfile.ZipInfo(name), data)
        return buffer.getvalue()

    def _files(self) -> dict[str, bytes]:
        files = {}
        for index, model in enumerate(self.models):
            files[f"views/{index}.png"] = encode_png(model.image)
            files[f"views/{index}-edges.png"] = encode_png(model.edges * np.uint8(255))
        search = self.cascade.search
        networks = {stage: network for stage in _STAGES if (network := getattr(self.cascade, stage))}
        for stage, network in networks.items():
            for index, weights in enumerate(network.weights):
                buffer = io.BytesIO()
                np.save(buffer, weights.astype("<f2"))
                files[f"{stage}/{index}.npy"] = buffer.getvalue()
        manifest = Manifest(
            format=FORMAT,
            types=self.types,
            working_side_px=self.working_side_px,
            smallest_share=search.smallest_share,
            sizes_m=None if search.sizes_m is None else search.sizes_m.tolist(),
            outline=["".join(map(str, row)) for row in search.outline],
            **{stage: Stage(**network.design._asdict()) for stage, network in networks.items()},
            caution=self.cascade.caution,
            models=[View.model_validate(model, from_attributes=True) for model in self.models],
        )
        return files | {MANIFEST: f"{manifest.model_dump_json(indent=1)}\n".encode()}

    @classmethod
    def _read(cls, read: Reader, place: str) -> Library:
        try:
            manifest = read_manifest(read(MANIFEST), f"{place}/{MANIFEST}")
            models = [_model(read, place, index, view) for index, view in enumerate(manifest.models)]
            networks = {
                name: _network(read, place, name, stage.design, len(manifest.types))
                for name in _STAGES
                if (stage := getattr(manifest, name))
            }
        except OSError as error:
            raise InputError(f"{error.filename}: the model library is damaged: {error.strerror}") from None
        search = Search(
            np.array([list(map(int, row)) for row in manifest.outline], np.uint8),
            manifest.smallest_share,
            None if manifest.sizes_m is None else np.array(manifest.sizes_m, np.float32),
        )
        cascade = Cascade(search, caution=manifest.caution, **networks)
        return cls(manifest.types, tuple(models), manifest.working_side_px, cascade)


def require_writable(folder: Path) -> None:
    """Finds out, before a library is made, whether it could be saved there without replacing anything."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: exists and is not an empty folder; name a new one, or remove it")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{folder}: cannot be written, since {nearest} is not a writable folder")


def _model(read: Reader, place: str, index: int, view: View) -> Model:
    image_name, edges_name = f"views/{index}.png", f"views/{index}-edges.png"
    image = decode_image(read(image_name), f"{place}/{image_name}")
    edges = decode_image(read(edges_name), f"{place}/{edges_name}")
    if edges.shape != image.shape:
        raise InputError(f"{place}/{edges_name}: the model library is damaged: not the size of {image_name}")
    return Model(image=image, edges=(edges[:, :, 0] > 127).view(np.uint8), **view.model_dump())


def _network(read: Reader, place: str, stage: str, design: Design, type_count: int) -> Network:
    layers = []
    for index, shape in enumerate(design.shapes(type_count)):
        name = f"{stage}/{index}.npy"
        data = io.BytesIO(read(name))
        try:
            weights = np.lib.format.read_array(data, allow_pickle=False).astype(np.float32, order="C")
        except Exception:  # a damaged header can raise nearly anything
            weights = np.empty(0, np.float32)
        if weights.shape != shape or not np.isfinite(weights).all():
            raise InputError(f"{place}/{name}: the model library is damaged: expected {shape} finite numbers")
        layers.append(weights)
    return Network(design, layers)
