"""Finds the names that RAPs are checked against when no mission is being run."""

import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path

from config.errors import InputError
from raps.program import Vocabulary
from raps.protocol import SkillDeclaration
from raps.sources import rap_files
from robot_app.control.vocabulary import LAYOUT_KINDS, litter_vocabulary


def find_vocabulary(
    skills: Mapping[str, SkillDeclaration],
    nearby_missions: Iterable[Path],
    mission: Path | None,
    models: Path | None,
) -> Vocabulary:
    """What is not given is guessed: the shipped models, and what the nearby missions name."""
    names: list[list[str]] = [[], [], [], []]
    for path in [mission] if mission else nearby_missions:
        from robot_app.authoring.mission_names import read_names  # slow to import, and often not needed

        try:
            names = [known + more for known, more in zip(names, read_names(path), strict=True)]
        except InputError:
            if mission:  # nobody asked for the others to be checked
                raise
    taken, zones, places, rooms = names
    types = _read_types(models) + ([] if models else taken)
    guessed = (set() if models else {"type"}) | (set() if mission else LAYOUT_KINDS)
    return litter_vocabulary(skills, types, zones, places, rooms, guessed)


def missions_beside(rap_paths: list[Path]) -> list[Path]:
    folders = dict.fromkeys(
        [*filter(Path.is_dir, rap_paths), *(file.parent for file in rap_files(rap_paths))]
    )
    return [mission for folder in folders if (mission := folder / "mission.yaml").is_file()]


def _read_types(models: Path | None) -> list[str]:
    """`models.library` would give them too, but importing it takes longer than a whole check."""
    manifest = (models or files("models") / "data") / "library.json"
    try:
        return [kind.casefold() for kind in json.loads(manifest.read_bytes())["types"]]
    except OSError as error:
        raise InputError(f"{models}: not a model library: {manifest.name}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{manifest}: the model library is damaged: it lists no types") from None
