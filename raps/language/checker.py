"""Turns sources into a program, or reports all that is wrong with them."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import NamedTuple

from raps.errors import RapError
from raps.forms import File, Node
from raps.language.calls import compile_call
from raps.language.declarations import RESERVED, latest_raps, note_facts, predicate_templates
from raps.language.definitions import DefinitionCompiler, declare_rap
from raps.language.findings import Findings
from raps.language.nets import CheckedNet
from raps.language.problems import Problems
from raps.language.reader import DEFINING_FORMS, TOP_LEVEL_FORMS, Reading, read
from raps.language.reasons import check_reasons
from raps.language.resources import check_resources
from raps.language.vocabulary import SymbolChecker
from raps.program import Call, Program, Rap, Vocabulary
from raps.protocol import SkillDeclaration
from raps.sources import Source


class Checked(NamedTuple):
    program: Program  # fit to run only if there are no problems
    tests: list[Node]  # `define-test` forms, not yet checked
    problems: Problems


def load_program(
    sources: Iterable[Source], skills: Mapping[str, SkillDeclaration], vocabulary: Vocabulary | None = None
) -> Program:
    """Raises RapError. A RAP replaces one of the same name in an earlier source."""
    program, _, problems = check(sources, skills, vocabulary)
    problems.raise_any()
    return program


def load_task(text: str, origin: str, program: Program) -> Call:
    """Checks a task such as `(collect-trash)`. Its `form` is the same task as data. Raises RapError."""
    file, problems = File(origin, text), Problems()
    forms = read(file, problems).forms
    if len(forms) != 1:
        problems.add(
            forms[1] if forms else Node("list", [], file, 0), "expected one call, such as (fetch paper)"
        )
    problems.raise_any()
    call = compile_call(forms[0], frozenset(), program, problems)
    problems.raise_any()
    return call


@contextmanager
def collector_paused() -> Iterator[None]:
    """Checking makes many objects and frees none: searching them for garbage would add half to its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@collector_paused()
def check(
    sources: Iterable[Source],
    skills: Mapping[str, SkillDeclaration],
    vocabulary: Vocabulary | None = None,
    is_strict: bool = False,
) -> Checked:
    problems = Problems()
    readings = [read(File(name, text), problems) for name, text in sources]
    return Checker(skills, vocabulary, is_strict).check(readings, problems)


class Checker:
    """If `is_strict`, a clause that can never apply is a problem too, though the program could run.

    Each check after the first redoes only what other forms can affect, and changes the last one's RAPs.
    """

    def __init__(
        self, skills: Mapping[str, SkillDeclaration], vocabulary: Vocabulary | None, is_strict: bool
    ) -> None:
        if clash := next((name for name in skills if name in RESERVED), None):
            raise RapError(f"skill {clash}: that name is part of the RAP language; give the class another")
        self.program = Program({}, skills, {}, frozenset(), vocabulary)
        self.first_notes: Mapping[str, Node] = {}  # the fact that declares each note
        self.changed_names: Set[str] = frozenset()  # those that the last check declared differently
        self._is_strict = is_strict
        self._headers: Findings[Rap | None] = Findings()
        self._notes: Findings[list[Node]] = Findings()
        self._bodies: Findings[list[CheckedNet]] = Findings()

    def check(self, readings: Iterable[Reading], problems: Problems) -> Checked:
        forms: dict[str, list[Node]] = {head: [] for head in TOP_LEVEL_FORMS}
        forms |= dict.fromkeys(DEFINING_FORMS, forms["define-rap"])  # one list, so that a later one replaces
        unclosed: set[Node] = set()
        for reading in readings:
            unclosed.update(reading.unclosed)
            for form in reading.forms:
                if form.head in forms:
                    forms[form.head].append(form)
                else:
                    problems.unknown(form.items[0] if form.head else form, "unknown top-level form", forms)
        headers = self._declare(forms, problems)
        nets = self._compile(headers, forms["extend-rap"], unclosed, problems)
        check_resources(self.program, nets, problems)
        check_reasons(self.program, problems, self._is_strict)
        if self.program.vocabulary:
            SymbolChecker(self.program, self.program.vocabulary).check(problems)
        return Checked(
            self.program, [form for form in forms["define-test"] if form not in unclosed], problems
        )

    def _declare(self, forms: Mapping[str, list[Node]], problems: Problems) -> dict[str, Rap]:
        """Enters the names in the program, and returns each RAP as its first line alone describes it."""
        old = self.program
        self._headers.begin()
        declared = (
            self._headers.of((form,), problems, partial(declare_rap, form, problems))
            for form in forms["define-rap"]
        )
        headers = latest_raps(declared, old, problems)
        self._notes.begin()
        sources = (*forms["define-note"], *forms["define-rap"], *forms["extend-rap"])
        facts = [
            fact
            for form in sources
            for fact in self._notes.of((form,), problems, partial(note_facts, form, problems))
        ]
        self.first_notes = {fact.head: fact for fact in reversed(facts)}
        notes = frozenset(self.first_notes)
        predicates = predicate_templates(old.skills, facts, sources)
        # Calls hold their RAP, so it must stay the same object for as long as its name is defined.
        raps = {name: old.raps.get(name) or copy(header) for name, header in headers.items()}
        self.changed_names = {
            *(raps.keys() ^ old.raps.keys()),
            *(name for name, rap in raps.items() if rap.parameters != headers[name].parameters),
            *(notes ^ old.notes),
            *(name for name in notes if predicates[name] != old.predicates.get(name)),
        }
        self.program = Program(raps, old.skills, predicates, notes, old.vocabulary)
        return headers

    def _compile(
        self, headers: Mapping[str, Rap], extensions: list[Node], unclosed: Set[Node], problems: Problems
    ) -> dict[Rap, list[CheckedNet]]:
        compiler, raps = DefinitionCompiler(self.program, problems), self.program.raps
        forms_of = {raps[name]: header.forms for name, header in headers.items()}
        for form in extensions:
            if form not in unclosed and (rap := compiler.extended_rap(form)):
                forms_of[rap] += (form,)
        self._bodies.begin(self.changed_names)
        for rap, forms in forms_of.items():
            if forms not in self._bodies:
                rap.reset(headers[rap.name])
        return {
            rap: self._bodies.of(forms, problems, partial(compiler.compile, rap, forms))
            for rap, forms in forms_of.items()
            if forms[0] not in unclosed
        }
