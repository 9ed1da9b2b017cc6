"""Reads a robot's settings: a YAML file of overrides, an ARIA `.p` file, or the first naming the second."""

from pathlib import Path

from config.aria_params import read_aria_params
from config.robot import RobotSettings
from config.yaml_file import YamlFile

_ARIA_KEY = "aria_params"


class _RobotFile(RobotSettings):
    aria_params: str | None = None


def read_robot(path: Path) -> RobotSettings:
    """The result names no file, so a log that holds it replays anywhere. The YAML's own keys win."""
    if path.suffix.casefold() == ".p":
        return RobotSettings.model_validate(read_aria_params(path))
    file = YamlFile(path)
    if isinstance(file.data, dict) and isinstance(name := file.data.get(_ARIA_KEY), str):
        if not (path.parent / name).is_file():
            raise file.error((_ARIA_KEY,), f"there is no file {path.parent / name}")
        for key, value in read_aria_params(path.parent / name).items():
            own = file.data.get(key)
            file.data[key] = (
                value | own if isinstance(value, dict) and isinstance(own, dict) else own or value
            )
    return RobotSettings.model_validate(file.parse(_RobotFile).model_dump(exclude={_ARIA_KEY}))
