"""Builds a controller's setup from a log, with a user's edits."""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from config.errors import InputError
from config.mission import Mission
from config.simulation import Simulation
from raps.sources import SHIPPED_PREFIX, Source
from robot_app.control.cycle import Setup
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import LogReader
from robot_app.session.preparing import Additions

STILL_OPENS = "`explain`, `--console` and `--html` still show it"
_DEFINITION = re.compile(r"\(\s*(?:define|extend)-rap\s+\(?\s*([^\s()]+)", re.IGNORECASE)
_COMMENT = re.compile(r"^\s*;.*", re.MULTILINE)

Model = TypeVar("Model", bound=BaseModel)


def logged_setup(reader: LogReader, additions: Additions) -> Setup:
    """The log's own mission, RAPs and seed, with the given skills, and the given models if there are any."""
    preamble = reader.preamble
    if preamble.format_version != fmt.FORMAT_VERSION:
        raise InputError(
            f"{reader.path}: this release re-executes log format {fmt.FORMAT_VERSION}, "
            f"not {preamble.format_version}; {STILL_OPENS}"
        )
    if preamble.skill_files and not additions.skill_paths:
        options = " ".join(f"--skills {file.name}" for file in preamble.skill_files)
        raise InputError(
            f"{reader.path}: the session used skills of its own, and a log holds no code; add {options}"
        )
    mission = logged_settings(reader, preamble.mission, Mission)

    from models.library import Library  # it loads kernels, so not before the quick checks

    if additions.models_path:
        library = Library.load(additions.models_path)
    else:
        try:
            library = Library.from_bytes(reader.models)
        except InputError as error:
            raise InputError(
                f"{reader.path}: its model library is unusable ({error}); {STILL_OPENS}"
            ) from None
    return Setup(mission, preamble.rap_sources, library, additions.classes(), preamble.seed)


def logged_settings(reader: LogReader, plain: dict[str, Any], model: type[Model]) -> Model:
    try:
        return model.model_validate(plain)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{reader.path}: this release cannot use the logged {model.__name__.lower()} "
            f"({'.'.join(map(str, first['loc']))}: {first['msg']}); {STILL_OPENS}"
        ) from None


def logged_simulation(reader: LogReader) -> Simulation:
    """The default one, if the log has none."""
    return logged_settings(reader, reader.preamble.simulation or {}, Simulation)


def changed_skill_files(preamble: fmt.Preamble, additions: Additions) -> list[str]:
    recorded = {file.sha256 for file in preamble.skill_files}
    return [file.name for file in additions.skill_files() if file.sha256 not in recorded]


def with_edits(recorded: Sequence[Source], edits: Sequence[Source]) -> tuple[Source, ...]:
    """An edited file stands in for the session's own file of that name; any other is added."""
    unused = list(edits)
    merged = []
    for source in recorded:
        same_name = [edit for edit in unused if file_name(edit) == file_name(source)]
        if same_name and not is_shipped(source):
            source = source if source in same_name else same_name[0]
            unused.remove(source)
        merged.append(source)
    return (*merged, *unused)


def definitions(sources: Sequence[Source]) -> dict[str, str]:
    """Roughly the text of each RAP, by name. It reads the RAPs of any release, which the parser may not."""
    texts: dict[str, str] = {}
    for _, text in sources:
        pieces = _DEFINITION.split(_COMMENT.sub("", text))
        for name, body in zip(map(str.casefold, pieces[1::2]), pieces[2::2], strict=True):
            texts[name] = texts.get(name, "") + " ".join(body.split())
    return texts


def file_name(source: Source) -> str:
    return PureWindowsPath(source[0]).name  # it takes either kind of slash


def is_shipped(source: Source) -> bool:
    return source[0].startswith(SHIPPED_PREFIX)
