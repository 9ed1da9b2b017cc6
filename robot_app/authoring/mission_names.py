"""Reads the names that a mission file gives, without checking the rest of it or reading a picture."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ConfigDict, Field

from config.maps.aria import read_aria_map
from config.mission import Name, Zone
from config.reading.yaml_file import YamlFile
from config.strict import Section


class MissionNames(NamedTuple):
    types: list[str]  # those that its zones take
    zones: list[str]
    places: list[str]
    rooms: list[str]


class _NamedParts(Section):
    model_config = ConfigDict(extra="ignore")

    map: str = ""
    zones: dict[Name, Zone] = Field(default_factory=dict)
    places: dict[Name, Any] = Field(default_factory=dict)
    rooms: dict[Name, Any] = Field(default_factory=dict)


def read_names(path: Path) -> MissionNames:
    """Raises InputError."""
    file = YamlFile(path)
    parts = file.parse(_NamedParts)
    has_goals = parts.map.casefold().endswith(".map")
    goals = read_aria_map(file.beside("map", parts.map)).places if has_goals else {}
    types = [kind for zone in parts.zones.values() for kind in zone.takes]
    return MissionNames(types, list(parts.zones), [*goals, *parts.places], list(parts.rooms))
