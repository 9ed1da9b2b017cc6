"""Labelled photographs in the COCO detection format."""

from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from config.errors import InputError
from models.images import Image, read_image

Box = tuple[float, float, float, float]  # x, y, width, height in pixels, from the top left


class Label(NamedTuple):
    type: str
    box: Box
    crowd: bool = False  # a region of many objects: neither an example nor background


class Photo(NamedTuple):
    path: Path
    labels: tuple[Label, ...]

    def read(self) -> Image:
        return read_image(self.path)


class PhotoSet(NamedTuple):
    types: tuple[str, ...]  # every category, with boxes or without
    photos: tuple[Photo, ...]


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class _Category(_Entry):
    id: str
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Image(_Entry):
    id: str
    file_name: str


class _Annotation(_Entry):
    image_id: str
    category_id: str
    bbox: Box
    iscrowd: bool = False


class _File(_Entry):
    categories: list[_Category]
    images: list[_Image]
    annotations: list[_Annotation]


def read_coco(path: Path) -> PhotoSet:
    try:
        file = _File.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        raise InputError(f"{path}: {error}") from None
    names = {category.id: category.name for category in file.categories}
    labels: dict[str, list[Label]] = {image.id: [] for image in file.images}
    for entry in file.annotations:
        labels[entry.image_id].append(Label(names[entry.category_id], entry.bbox, entry.iscrowd))
    photos = (Photo(path.parent / image.file_name, tuple(labels[image.id])) for image in file.images)
    return PhotoSet(tuple(names.values()), tuple(photos))
