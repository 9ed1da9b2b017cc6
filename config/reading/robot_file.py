"""Reads a robot's settings: a YAML file of overrides, an ARIA `.p` file, or the first naming the second."""

from pathlib import Path
from typing import Annotated

from config.reading.aria_params import read_aria_params
from config.reading.yaml_file import YamlFile
from config.robot import RobotSettings
from config.strict import BLANK, MayBeBlank

_ARIA_KEY = "aria_params"


class _RobotFile(RobotSettings):
    aria_params: Annotated[str | None, MayBeBlank] = None


def read_robot(path: Path) -> RobotSettings:
    """The result names no file, so a log that holds it replays anywhere. The YAML's own keys win."""
    if path.suffix.casefold() == ".p":
        return RobotSettings.model_validate(read_aria_params(path))
    file = YamlFile(path)
    if isinstance(file.data, dict) and isinstance(name := file.data.get(_ARIA_KEY), str):
        for key, value in read_aria_params(file.beside(_ARIA_KEY, name)).items():
            own = file.data.setdefault(key, value)
            if isinstance(value, dict) and (isinstance(own, dict) or own in (None, BLANK)):
                file.data[key] = value | own if isinstance(own, dict) else value
    robot = file.parse(_RobotFile)
    if robot.camera.model_fields_set & {"head", "fixed_tilt_deg"} == {"fixed_tilt_deg"}:
        raise file.error(("camera", "fixed_tilt_deg"), "is for a fixed camera; add `head: fixed`")
    return RobotSettings.model_validate(robot.model_dump(exclude={_ARIA_KEY}))
