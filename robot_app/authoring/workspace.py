"""An author's files, checked together with the shipped library and skills."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from raps.language.checker import check
from raps.program import Program, Vocabulary
from raps.protocol import SkillDeclaration
from raps.sources import SHIPPED_PREFIX, Source, read_sources
from raps.testing.notation import RapTest, compile_tests
from robot_app.control.catalogue import shipped_skills, user_classes
from robot_app.control.vocabulary import open_vocabulary
from skills.framework.contract import Skill
from skills.framework.declaration import declare


class Inputs(NamedTuple):
    sources: tuple[Source, ...]
    skills: dict[str, SkillDeclaration]


class Workspace(NamedTuple):
    program: Program
    files: frozenset[str]  # the author's, or the shipped ones if the author gave none
    tests: list[RapTest]  # of those files


def read_inputs(rap_paths: Iterable[Path], skill_paths: Iterable[Path]) -> Inputs:
    """Raises RapError or InputError for a file that cannot be read."""
    sources = read_sources(rap_paths)
    classes = [
        *shipped_skills(),
        *(each for path in skill_paths for each in user_classes(path) if issubclass(each, Skill)),
    ]
    return Inputs(sources, {each.name: each for each in map(declare, classes)})


def check_inputs(inputs: Inputs, vocabulary: Vocabulary | None = None) -> Workspace:
    """Raises RapError with every fault of the RAPs and of their tests. With a vocabulary it is strict."""
    names = [name for name, _ in inputs.sources]
    files = frozenset([name for name in names if not name.startswith(SHIPPED_PREFIX)] or names)
    symbols = vocabulary or open_vocabulary(inputs.skills)
    program, forms, problems = check(inputs.sources, inputs.skills, symbols, is_strict=bool(vocabulary))
    tests = compile_tests([form for form in forms if form.file.name in files], program, problems)
    problems.raise_any()
    return Workspace(program, files, tests)
