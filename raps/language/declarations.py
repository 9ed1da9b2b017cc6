"""Gathers the names that a program declares: its RAPs and its predicates."""

from collections.abc import Iterable, Mapping, Sequence, Set

from raps.forms import Node
from raps.language.calls import RESERVED_STEPS, is_shipped
from raps.language.conditions import QUERY_FORMS
from raps.language.nets import CLAUSES, GROUPINGS
from raps.language.problems import Problems
from raps.program import Program, Rap
from raps.protocol import SkillDeclaration

RESERVED = (*GROUPINGS, "on-exit", *CLAUSES, *RESERVED_STEPS)


def latest_raps(declared: Iterable[Rap | None], program: Program, problems: Problems) -> dict[str, Rap]:
    """A RAP replaces one of the same name in an earlier file.

    It may share its name with a skill if only one of them is shipped, so new shipped names break nothing.
    """
    shipped_skills = program.vocabulary.skills if program.vocabulary else frozenset()
    raps: dict[str, Rap] = {}
    for rap in filter(None, declared):
        name, form = rap.name, rap.forms[0]
        if name in RESERVED or (name in program.skills and (name in shipped_skills) == is_shipped(form)):
            owner = "part of the language" if name in RESERVED else "a skill"
            problems.add(form.items[1].items[0], f"{name} is {owner}, so no RAP can have that name")
            continue
        if name in raps and raps[name].forms[0].file.name == form.file.name:
            problems.add(form.items[1].items[0], f"{name} is defined already, at {raps[name].source}")
        raps[name] = rap
    return raps


def note_facts(form: Node, problems: Problems) -> list[Node]:
    """The fact of a `define-note`, or those that a RAP's steps remember."""
    if form.head != "define-note":
        steps = sorted(
            (each for each in form.lists() if each.head == "remember"), key=lambda each: each.offset
        )
    elif len(form.rest) == 1 and form.rest[0].head:
        steps = [form]
    else:
        problems.add(form, f"expected (define-note (NAME ?value...)), not {form}")
        return []
    facts = [step.rest[0] for step in steps if step.rest and step.rest[0].head not in ("", *RESERVED_STEPS)]
    for fact in facts:
        if fact.head in QUERY_FORMS:
            problems.add(fact, f"{fact.head} is part of the language; give the note another name")
    return facts


def predicate_templates(
    skills: Mapping[str, SkillDeclaration], notes: Sequence[Node], forms: Sequence[Node]
) -> dict[str, list[tuple[str, ...]]]:
    """The variables of each shape that a predicate has. A note adds a second only if the forms read it so."""
    predicates: dict[str, list[tuple[str, ...]]] = {}
    for skill in skills.values():
        for name, variables in skill.predicates.items():
            known = predicates.setdefault(name, [])
            if all(len(each) != len(variables) for each in known):
                known.append(variables)
    shapes = {(name, len(variables)) for name, known in predicates.items() for variables in known}
    for fact in notes:
        if (shape := (fact.head, len(fact.items) - 1)) in shapes:
            continue
        shapes.add(shape)
        if fact.head not in predicates or _is_read(fact, set(notes), forms):
            variables = tuple(each.value if each.kind == "variable" else "?value" for each in fact.rest)
            predicates.setdefault(fact.head, []).append(variables)
    return predicates


def _is_read(fact: Node, notes: Set[Node], forms: Sequence[Node]) -> bool:
    lists = (each for form in forms if fact.head in form.text.casefold() for each in form.lists())
    return any(
        each.head == fact.head and len(each.items) == len(fact.items) and each not in notes for each in lists
    )
