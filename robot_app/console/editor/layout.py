"""The keys of a mission file that say where things are, as the shapes that the editor draws."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from config.errors import InputError
from config.mission_file import MissionFile
from config.reading.yaml_file import YamlFile
from robot_app.console.editor.yaml_text import Keys, YamlText

Kind = Literal["home", "dock", "zones", "rooms", "places", "forbidden", "erase"]  # the file's keys
POSES: tuple[Kind, ...] = ("home", "dock")
NAMED: tuple[Kind, ...] = ("zones", "rooms", "places")
LISTED: tuple[Kind, ...] = ("forbidden", "erase")
KINDS = (*POSES, *NAMED, *LISTED)

Word = Annotated[str, Meta(max_length=200)]


class Shape(Struct, forbid_unknown_fields=True):
    kind: Kind
    numbers: list[float]
    name: Word = ""
    takes: list[Word] = []
    origin: int | None = None  # which of the saved file's shapes it was


def read_shapes(file: YamlFile) -> list[Shape]:
    """Names are as they were typed."""
    written, shapes = file.parse(MissionFile), []
    for kind in KINDS:
        if not (value := getattr(written, kind)):
            continue
        if kind not in NAMED:
            shapes += [Shape(kind, list(each)) for each in (value if kind in LISTED else [value])]
            continue
        for name, entry in zip(file.data[kind], value.values(), strict=True):
            numbers, takes = (entry.area, entry.takes) if kind == "zones" else (entry, ())
            shapes.append(Shape(kind, list(numbers), name, list(takes)))
    for origin, shape in enumerate(shapes):
        shape.origin = origin
    return shapes


def as_keys(shapes: Sequence[Shape]) -> dict[str, Any]:
    """Gives what a mission file would hold under each kind's key. Raises InputError for unusable names."""
    keys: dict[str, Any] = {kind: None if kind in POSES else {} if kind in NAMED else [] for kind in KINDS}
    names = set()
    for shape in shapes:
        kind, name = shape.kind, shape.name
        if kind in POSES:
            keys[kind] = shape.numbers
        elif kind in LISTED:
            keys[kind].append(shape.numbers)
        elif not name or name != name.strip() or not name.isprintable():
            raise InputError(f"{kind}: {name!r} is no name; give each a name of plain text")
        elif (kind, name.casefold()) in names:
            raise InputError(f"{kind}: two are named {name}")
        else:
            names.add((kind, name.casefold()))
            keys[kind][name] = _value(shape)
    return keys


def rewrite(text: str, saved: Sequence[Shape], shapes: Sequence[Shape]) -> str:
    """Changes the text of a mission file that holds `saved`, only where `shapes` differ."""
    document, places = YamlText(text), _places(saved)
    kept = {shape.origin: shape for shape in shapes if shape.origin in range(len(saved))}
    for old, keys in reversed(list(zip(saved, places, strict=True))):  # so that indexes stay true
        if (new := kept.get(old.origin)) is None:
            document.remove(keys)
            continue
        if new.numbers != old.numbers:
            document.put((*keys, "area") if old.kind == "zones" else keys, new.numbers)
        if new.takes != old.takes:
            document.put((*keys, "takes"), new.takes)
    for kind in NAMED:
        pairs = [(old, kept[old.origin]) for old in saved if old.kind == kind and old.origin in kept]
        document.rename((kind,), {old.name: new.name for old, new in pairs if old.name != new.name})
    for shape, keys in zip(shapes, _places(shapes), strict=True):
        if shape.origin not in kept:
            document.put(keys, _value(shape))
    return str(document)


def _value(shape: Shape) -> Any:
    return {"area": shape.numbers, "takes": shape.takes} if shape.kind == "zones" else shape.numbers


def _places(shapes: Sequence[Shape]) -> list[Keys]:
    """Where each shape stands in a file that holds just these."""
    places: list[Keys] = []
    counts = dict.fromkeys(LISTED, 0)
    for shape in shapes:
        if shape.kind in LISTED:
            places.append((shape.kind, counts[shape.kind]))
            counts[shape.kind] += 1
        else:
            places.append((shape.kind, shape.name) if shape.kind in NAMED else (shape.kind,))
    return places
