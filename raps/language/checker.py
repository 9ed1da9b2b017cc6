"""Turns sources into a program, or reports all that is wrong with them."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from raps.errors import RapError
from raps.forms import File, Node
from raps.language.calls import RESERVED_STEPS, compile_call
from raps.language.conditions import QUERY_FORMS
from raps.language.definitions import DefinitionCompiler, declare_rap
from raps.language.nets import CLAUSES
from raps.language.problems import Problems
from raps.language.reader import DEFINING_FORMS, TOP_LEVEL_FORMS, read
from raps.language.reasons import check_reasons
from raps.language.resources import check_resources
from raps.language.vocabulary import SymbolChecker
from raps.program import Call, Program, Rap, Vocabulary
from raps.protocol import SkillDeclaration
from raps.sources import Source

_RESERVED = ("sequence", "parallel", "on-exit", *CLAUSES, *RESERVED_STEPS)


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
def _collector_paused() -> Iterator[None]:
    """Checking makes many objects and frees none: searching them for garbage would add half to its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def check(
    sources: Iterable[Source],
    skills: Mapping[str, SkillDeclaration],
    vocabulary: Vocabulary | None = None,
    is_strict: bool = False,
) -> Checked:
    """If `is_strict`, a clause that can never apply is a problem too, though the program could run."""
    if clash := next((name for name in skills if name in _RESERVED), None):
        raise RapError(f"skill {clash}: that name is part of the RAP language; give the class another")
    problems = Problems()
    forms: dict[str, list[Node]] = {head: [] for head in TOP_LEVEL_FORMS}
    forms |= dict.fromkeys(DEFINING_FORMS, forms["define-rap"])  # one list, so that a later one replaces
    unclosed: set[Node] = set()
    for name, text in sources:
        reading = read(File(name, text), problems)
        unclosed.update(reading.unclosed)
        for form in reading.forms:
            if form.head in forms:
                forms[form.head].append(form)
            else:
                problems.unknown(form.items[0] if form.head else form, "unknown top-level form", forms)
    definitions = _declare_raps(forms["define-rap"], skills, problems)
    predicates = _skill_predicates(skills)
    notes = _declare_notes(forms, predicates, problems)
    raps = {name: rap for name, (rap, _) in definitions.items()}
    program = Program(raps, skills, predicates, notes, vocabulary)
    compiler = DefinitionCompiler(program, problems)
    for rap, form in definitions.values():
        if form not in unclosed:
            compiler.define(rap, form)
    for form in forms["extend-rap"]:
        if form not in unclosed:
            compiler.extend(form)
    check_resources(program, compiler.nets, problems)
    check_reasons(program, problems, is_strict)
    if vocabulary:
        SymbolChecker(program, vocabulary).check(problems)
    return Checked(program, [form for form in forms["define-test"] if form not in unclosed], problems)


def _declare_raps(
    forms: list[Node], skills: Mapping[str, SkillDeclaration], problems: Problems
) -> dict[str, tuple[Rap, Node]]:
    definitions: dict[str, tuple[Rap, Node]] = {}
    for form in forms:
        rap = declare_rap(form, problems)
        if rap is None:
            continue
        name = form.rest[0].items[0]
        if rap.name in skills or rap.name in _RESERVED:
            owner = "a skill" if rap.name in skills else "part of the language"
            problems.add(name, f"{rap.name} is {owner}, so no RAP can have that name")
            continue
        if rap.name in definitions and definitions[rap.name][1].file is form.file:
            problems.add(name, f"{rap.name} is defined already, at {definitions[rap.name][0].source}")
        definitions[rap.name] = rap, form
    return definitions


def _skill_predicates(skills: Mapping[str, SkillDeclaration]) -> dict[str, list[tuple[str, ...]]]:
    predicates: dict[str, list[tuple[str, ...]]] = {}
    for skill in skills.values():
        for name, variables in skill.predicates.items():
            known = predicates.setdefault(name, [])
            if all(len(each) != len(variables) for each in known):
                known.append(variables)
    return predicates


def _declare_notes(
    forms: Mapping[str, list[Node]], predicates: dict[str, list[tuple[str, ...]]], problems: Problems
) -> frozenset[str]:
    """A predicate is declared by its `define-note`, or else by its first `remember`."""
    notes = set()
    steps = [each for form in (*forms["define-rap"], *forms["extend-rap"]) for each in _remember_steps(form)]
    for node in (*forms["define-note"], *steps):
        fact = node.rest[0] if node.rest else node
        if node.head == "define-note" and (len(node.rest) != 1 or not fact.head):
            problems.add(node, f"expected (define-note (NAME ?value...)), not {node}")
        if fact.head in ("", "define-note", *RESERVED_STEPS):
            continue
        if fact.head in QUERY_FORMS:
            problems.add(fact, f"{fact.head} is part of the language; give the note another name")
        variables = tuple(each.value if each.kind == "variable" else "?value" for each in fact.rest)
        predicates.setdefault(fact.head, [variables])
        notes.add(fact.head)
    return frozenset(notes)


def _remember_steps(form: Node) -> list[Node]:
    return sorted((each for each in form.lists() if each.head == "remember"), key=lambda each: each.offset)
