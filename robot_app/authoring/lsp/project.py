"""The RAP files, skills and mission that an editor's folders hold, checked together."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from config.errors import InputError
from raps.errors import RapError
from raps.language.checker import Checker, collector_paused
from raps.language.findings import Findings
from raps.language.problems import Problem, Problems
from raps.protocol import SkillDeclaration
from raps.sources import MAX_FILE_BYTES, SHIPPED_FOLDER, SHIPPED_NAMES, read_files
from raps.testing.notation import RapTest, compile_tests
from robot_app.authoring.lsp.document import Document
from robot_app.authoring.lsp.static_skills import read_skills
from robot_app.authoring.skill_source import SkillSource
from robot_app.authoring.vocabulary import find_vocabulary
from robot_app.authoring.workspace import read_inputs
from robot_app.control.catalogue import shipped_skills
from skills.framework.contract import Skill

MAX_SEARCHED_FILES = 20_000
MAX_PROJECT_BYTES = 16_000_000
_MAX_PROJECT_PROBLEMS = 5_000

_Stamp = tuple[int, int]  # a file's size, and the time of its last change


class Options(NamedTuple):
    """Those of `rap check`."""

    paths: list[Path]
    skills: list[Path]
    mission: Path | None
    models: Path | None


class Project:
    """A document's name is its absolute path, or its URI if it is no file. Raises InputError."""

    def __init__(self, options: Options) -> None:
        for path in options.paths:
            path.stat()
        self.roots = [path.resolve() for path in options.paths]
        self.documents: dict[str, Document] = {}
        self.skill_sources: dict[str, SkillSource] = {}  # of the skills whose files were read and not run
        self._options = options
        self._loaded_skills = read_inputs((), options.skills).skills
        self._saved: dict[Path, _Stamp] = {}
        self._open: dict[str, str] = {}  # the texts that the editor holds, the last edited last
        self._use_files(())

    def open(self, name: str, text: str) -> None:
        self._open.pop(name, None)
        self._open[name] = text
        self.documents.setdefault(name, Document(name)).update(text)

    def close(self, name: str) -> None:
        self._open.pop(name, None)
        self.documents.pop(name, None)

    def scan(self) -> list[str]:
        """Reads the files that have changed on disk, and returns the reasons why any were left out."""
        beside = [Path(name).parent for name in self._open if Path(name).is_file() and not self.roots]
        found = list(islice(_files_in([SHIPPED_FOLDER, *self.roots, *beside]), MAX_SEARCHED_FILES))
        faults = [f"only the first {MAX_SEARCHED_FILES:,} files were searched"] * (
            len(found) == MAX_SEARCHED_FILES
        )
        stamps = _stamps([*filter(_matters, found), *filter(None, [self._options.mission])])
        changed = {path for path, _ in stamps.items() ^ self._saved.items()}
        self._saved = stamps
        raps = [path for path in stamps if _is_rap(path)]
        faults += self._read_raps(raps, changed)
        if not all(map(_is_rap, changed)):
            try:
                self._use_files(stamps)
            except (InputError, RapError) as error:
                faults.append(str(error))
        return faults

    @collector_paused()
    def check(self) -> dict[str, list[Problem]]:
        """The problems of each open document. Of two RAPs with one name, that of the last edited counts."""
        rank = {name: number for number, name in enumerate(self._open, 1)}
        names = sorted(
            self.documents, key=lambda name: (rank.get(name, 0), not name.startswith(SHIPPED_NAMES), name)
        )
        parts = [part for name in names for part in self.documents[name].parts]
        problems = Problems(_MAX_PROJECT_PROBLEMS)
        problems.restore(problem for part in parts if part.file.name in rank for problem in part.problems)
        program, tests, _ = self.checker.check([part.reading for part in parts], problems)
        self._tests.begin(self.checker.changed_names)
        compile_tests([form for form in tests if form.file.name in rank], program, problems, self._tests)
        found: dict[str, list[Problem]] = {name: [] for name in rank}
        for problem in problems.found:
            found.get(problem.file.name, []).append(problem)
        return found

    @collector_paused()
    def _read_raps(self, paths: list[Path], changed: set[Path]) -> list[str]:
        kept, size, faults = set(self._open), 0, []
        for path in paths:
            name, size = str(path), size + min(self._saved[path][0], MAX_FILE_BYTES)
            if size > MAX_PROJECT_BYTES:
                faults.append(f"{path} and later files pass the limit of {MAX_PROJECT_BYTES:,} bytes in all")
                break
            try:
                if name not in kept and (path in changed or name not in self.documents):
                    ((_, text),) = read_files([path])
                    self.documents.setdefault(name, Document(name)).update(text)
                kept.add(name)
            except RapError as error:
                faults.append(str(error))
        self.documents = {name: each for name, each in self.documents.items() if name in kept}
        return faults

    def _use_files(self, paths: Iterable[Path]) -> None:
        """Starts the checker afresh, with the skills and missions among these files."""
        paths, options = list(paths), self._options
        bases = {each.__name__: each for each in shipped_skills()} | {"Skill": Skill}
        run = {path.resolve() for path in options.skills}
        scripts = [path for path in paths if path.suffix == ".py" and path not in run]
        read = [each for path in scripts for each in read_skills(path, bases)]
        shipped = read_inputs((), ()).skills
        own = {name: skill for name, skill in self._loaded_skills.items() if skill is not shipped.get(name)}
        skills: Mapping[str, SkillDeclaration] = shipped | {skill.name: skill for skill, _ in read} | own
        missions = [path for path in paths if path.name == "mission.yaml"]
        vocabulary = find_vocabulary(skills, missions, options.mission, options.models)
        self.checker = Checker(skills, vocabulary, is_strict=True)
        self.skill_sources = {skill.name: source for skill, source in read if skill.name not in own}
        self._tests: Findings[RapTest] = Findings()


def _files_in(roots: list[Path]) -> Iterator[Path]:
    """Hidden folders and installed packages are left out."""
    for root in dict.fromkeys(roots):
        if root.is_file():
            yield root
        for folder, folders, names in os.walk(root):
            is_foreign = "pyvenv.cfg" in names or Path(folder).name in ("node_modules", "__pycache__")
            folders[:] = [] if is_foreign else sorted(name for name in folders if not name.startswith("."))
            yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def _stamps(paths: Iterable[Path]) -> dict[Path, _Stamp]:
    statuses = ((path, path.stat()) for path in paths if path.is_file())
    return {
        path.resolve(): (status.st_size, status.st_mtime_ns)
        for path, status in statuses
        if status.st_size <= MAX_FILE_BYTES or _is_rap(path)
    }


def _is_rap(path: Path) -> bool:
    return path.suffix.casefold() == ".rap"


def _matters(path: Path) -> bool:
    return _is_rap(path) or path.suffix in (".py", ".map") or path.name == "mission.yaml"
