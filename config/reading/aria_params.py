"""ARIA's robot parameter files (`.p`): `Key value ; comment` lines, in millimetres and degrees."""

import math
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from config.errors import InputError, nearest
from config.reading.text_file import read_text
from config.robot import PIONEER_SONAR_RING, SUBTYPE_UNITS, MotionSettings, RobotSettings

_LIMIT_MB = 1
_MOST_SONARS, _SONARS_PER_ARRAY = 32, 8
_TURN_IN_4096 = math.tau / 4096
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")
_UNITS = {
    "DistConvFactor": "distance_mm",
    "RangeConvFactor": "range_mm",
    "AngleConvFactor": "angle_rad",
    "VelConvFactor": "speed_mm_s",
    "DiffConvFactor": "turn_rad_per_mm",
    "Vel2Divisor": "wheel_command_mm_s",
}
_BODY = {"RobotLengthFront": "front_m", "RobotLengthRear": "rear_m", "RobotWidth": "width_m"}
_CEILINGS = {  # the setting that each lowers, and its units in one of the setting's
    "MaxVelocity": ("max_speed_m_s", 1000),
    "TransVelMax": ("max_speed_m_s", 1000),
    "MaxRVelocity": ("max_turn_deg_s", 1),
    "RotVelMax": ("max_turn_deg_s", 1),
    "TransAccel": ("acceleration_m_s2", 1000),
    "TransDecel": ("deceleration_m_s2", 1000),
    "RotAccel": ("turn_acceleration_deg_s2", 1),
    "RotDecel": ("turn_acceleration_deg_s2", 1),
}
_LASER_MOUNT = ("LaserX", "LaserY", "LaserTh")
_LASER_KEYS = {key.casefold(): key for key in _LASER_MOUNT}
_KEYS = {key.casefold(): key for key in (*_UNITS, *_BODY, *_CEILINGS, "RobotLength", "SonarNum")}
_USED_KEYS = (*_KEYS.values(), "Subclass", "SonarUnit")
_LOOK_ALIKES = ("maxlatvelocity",)  # ARIA's own, and of no use to us
_MISSPELT_LIKENESS = 0.83


def read_aria_params(path: Path) -> dict[str, Any]:
    """What the file says, in the shape of `RobotSettings`. Other keys are skipped, unless nearly ours."""
    file = _ParameterFile(path)
    settings: dict[str, Any] = {
        "subtype": file.subtype,
        "units": file.units(),
        "body": file.body(),
        "motion": file.motion(),
        "sonar_ring": file.sonar_ring(),
    }
    if not settings["sonar_ring"]:  # otherwise its laser is only the one that the maker offered for the model
        settings["laser"] = file.laser()
    try:
        RobotSettings.model_validate(settings)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = file.key_behind(error["loc"])
        raise file.error(key, f"{key} is out of range for a Pioneer; the file is in mm and degrees") from None
    return settings


class _ParameterFile:
    def __init__(self, path: Path) -> None:
        self.subtype: str | None = None
        self._path = path
        self._values: dict[str, list[float]] = {}
        self._lines: dict[str, int] = {}
        self._keys_by_setting = {setting: key for key, setting in (_UNITS | _BODY).items()}
        for number, line in enumerate(read_text(path, _LIMIT_MB).splitlines(), 1):
            try:
                self._read(re.sub("[\"']", " ", re.split("[;#]", line)[0]).split(), number)
            except ValueError as error:
                raise InputError(f"{path}:{number}: {error}") from None
        if not (self.subtype or self._values):
            raise InputError(f"{path}: not an ARIA parameter file: it has no Subclass and no DistConvFactor")

    def error(self, key: str, cause: str) -> InputError:
        return InputError(f"{self._path}{f':{self._lines[key]}' if key in self._lines else ''}: {cause}")

    def key_behind(self, place: tuple[int | str, ...]) -> str:
        if place[0] == "sonar_ring":
            return f"SonarUnit {place[1]}"
        if place[0] == "laser":
            return _LASER_MOUNT[int(place[-1])]
        return self._keys_by_setting[str(place[-1])]

    def units(self) -> dict[str, float] | None:
        units = {setting: self._values[key][0] for key, setting in _UNITS.items() if key in self._values}
        if math.isclose(units.get("angle_rad", 0), _TURN_IN_4096, rel_tol=0.005):
            units["angle_rad"] = _TURN_IN_4096  # ARIA's files round it, which makes 90 degrees read 89.77
        if self.subtype in SUBTYPE_UNITS:
            return SUBTYPE_UNITS[self.subtype].model_dump() | units
        for key in ("DistConvFactor", "RangeConvFactor"):
            if (units or self.subtype) and key not in self._values:
                raise self.error(key, f"{key} is missing, and no built-in Subclass supplies it")
        return units or None

    def body(self) -> dict[str, float]:
        body = {}
        for key, setting in _BODY.items():
            # As in ARIA, 0 ahead of the axle or behind it means half the length.
            if self._value(key):
                body[setting] = self._value(key) / 1000
            elif key != "RobotWidth" and self._value("RobotLength"):
                body[setting] = self._value("RobotLength") / 2000
                self._keys_by_setting[setting] = "RobotLength"
        return body

    def motion(self) -> dict[str, float]:
        motion = MotionSettings().model_dump()
        for key, (setting, scale) in _CEILINGS.items():
            if self._value(key) and self._value(key) / scale < motion[setting]:
                motion[setting], self._keys_by_setting[setting] = self._value(key) / scale, key
        return motion

    def sonar_ring(self) -> list[tuple[float, ...]]:
        listed = [number for number in range(_MOST_SONARS) if f"SonarUnit {number}" in self._values]
        count = self._values.get("SonarNum", [max(listed, default=len(PIONEER_SONAR_RING) - 1) + 1])[0]
        if count not in range(_MOST_SONARS + 1):
            raise self.error("SonarNum", f"SonarNum must be from 0 to {_MOST_SONARS}")
        if count % _SONARS_PER_ARRAY == 0 and listed == list(range(int(count) - 1)):
            count = len(listed)  # a PowerBot's arrays have seven each, and its file leaves out the last gap
        if not listed and count <= len(PIONEER_SONAR_RING):
            return list(PIONEER_SONAR_RING[: int(count)])
        ring: list[tuple[float, ...]] = []
        for number in range(int(count)):
            if number not in listed:
                raise self.error("SonarNum", f"there are {count:g} sonars, but no SonarUnit {number}")
            x_mm, y_mm, heading_deg = self._values[f"SonarUnit {number}"]
            ring.append((x_mm / 1000, y_mm / 1000, heading_deg))
        return ring

    def laser(self) -> dict[str, tuple[float, ...]]:
        if "LaserX" not in self._values:
            raise self.error(
                "SonarNum", "SonarNum is 0, and there is no LaserX: the robot needs sonar or a laser"
            )
        return {"at": (self._value("LaserX") / 1000, self._value("LaserY") / 1000, self._value("LaserTh"))}

    def _value(self, key: str) -> float:
        return self._values.get(key, [0.0])[0]

    def _read(self, words: list[str], line: int) -> None:
        name = words[0].casefold() if words else ""
        if name == "subclass":
            subtype = words[1].casefold() if words[1:] else self.subtype
            if self.subtype not in (None, subtype):
                raise ValueError(f"Subclass has another value on line {self._lines['Subclass']}")
            self.subtype, self._lines["Subclass"] = subtype, line
        elif name == "sonarunit":
            number, *mount = _numbers("SonarUnit", words[1:5], 4)
            self._store(f"SonarUnit {number:g}", mount, line)
        elif name in _LASER_KEYS:
            if (key := _LASER_KEYS[name]) not in self._values and words[1:]:  # later ones are other lasers'
                self._store(key, _numbers(key, words[1:], 1), line)
        elif name in _KEYS:
            self._store(_KEYS[name], _numbers(_KEYS[name], words[1:], 1), line)
        elif name and name not in _LOOK_ALIKES:
            letters = re.sub(r"[=:].*|\W|(?<=[a-z])\d+$", "", name)
            if meant := nearest(letters, _USED_KEYS, 0 if "convf" in name else _MISSPELT_LIKENESS):
                raise ValueError(f"unknown key {words[0][:60]!r}; did you mean {meant!r}?")

    def _store(self, key: str, values: list[float], line: int) -> None:
        if self._values.setdefault(key, values) != values:
            raise ValueError(f"{key} has another value on line {self._lines[key]}")
        self._lines.setdefault(key, line)


def _numbers(key: str, words: list[str], count: int) -> list[float]:
    if len(words) != count or not all(map(_NUMBER.fullmatch, words)):
        found = " ".join(words)
        hint = "; use a decimal point, and no commas" if "," in found else ""
        raise ValueError(
            f"{key} needs {'a number' if count == 1 else f'{count} numbers'}, not {found[:60]!r}{hint}"
        )
    return [float(word) for word in words]
