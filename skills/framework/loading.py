"""Loads a user's skills from a Python file."""

import sys
import traceback
from pathlib import Path
from types import ModuleType

from config.errors import InputError
from skills.framework.contract import Skill
from skills.framework.declaration import declare


def load_skills(path: Path | str) -> tuple[type[Skill], ...]:
    """Run the file, and return the skills that it defines. Classes named `_Like_this` are left out."""
    path = Path(path)
    # The name cannot clash with an importable module, even for a file called skills.py.
    module = ModuleType(f"<skills {path.stem}>")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    try:
        exec(compile(source, path, "exec"), vars(module))
    except SyntaxError as error:
        raise InputError(f"{path}:{error.lineno or 1}:{error.offset or 1}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        lines = [
            each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(path)
        ]
        raise InputError(f"{path}:{lines[-1] if lines else 1}: {type(error).__name__}: {error}") from error
    skills = tuple(
        each
        for name, each in vars(module).items()
        if isinstance(each, type) and issubclass(each, Skill)
        if each.__module__ == module.__name__ and not name.startswith("_")
    )
    if not skills:
        raise InputError(f"{path}: this file defines no subclass of robot_app.Skill")
    try:
        for skill in skills:
            declare(skill)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return skills
