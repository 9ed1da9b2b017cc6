"""What the word at a cursor stands for: its description, and where it is defined."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from raps.forms import Node
from raps.language.calls import BUILT_INS
from raps.protocol import SkillDeclaration
from robot_app.authoring.listing import describe_predicate, describe_rap, describe_skill, heading
from robot_app.authoring.lsp.completion import labelled_steps
from robot_app.authoring.lsp.cursor import Cursor
from robot_app.authoring.lsp.glossary import GLOSSARY
from robot_app.authoring.lsp.project import Project
from robot_app.authoring.skill_source import SkillSource, skill_source


class Meaning(NamedTuple):
    description: Iterable[str]
    definitions: Iterable[Node | SkillSource]


def look_up(cursor: Cursor, whole_form: Node, project: Project) -> Meaning:
    word, program = cursor.word, project.checker.program
    if word.startswith("?"):
        return Meaning((), _first_use(cursor, whole_form))
    if cursor.before and cursor.head != "extend-rap":
        step = labelled_steps(whole_form).get(word) if cursor.role == "step-clause" else None
        return Meaning((), [step.items[0]] if step else ())
    if cursor.before or cursor.role in ("step", "call", "header", "value"):
        if rap := program.raps.get(word):
            names = [rap.forms[0].items[1].items[0], *(form.items[1] for form in rap.forms[1:])]
            return Meaning(describe_rap(rap, shows_source=False), names)
        if skill := program.skills.get(word):
            return Meaning(describe_skill(skill, shows_source=False), _sources([skill], project))
    if cursor.role in ("step", "call", "effect") and word in BUILT_INS:
        return Meaning(heading(BUILT_INS[word]), ())
    if cursor.role in ("query", "fact", "event") and word in program.predicates:
        owners = [skill for skill in program.skills.values() if word in skill.predicates]
        notes = [project.checker.first_notes[word].items[0]] if word in program.notes else []
        summaries = [f"    {skill.summary}" for skill in owners]
        return Meaning([*describe_predicate(word, program), *summaries], _sources(owners, project, notes))
    if cursor.role == "event" and (
        senders := [each for each in program.skills.values() if word in each.signals]
    ):
        lines = [
            f"({' '.join((word, *skill.signals[word]))}) is a signal of {skill.name}" for skill in senders
        ]
        return Meaning(lines, _sources(senders, project))
    shape, meaning = GLOSSARY.get(word, ("", ""))
    return Meaning([shape, f"    {meaning}"] if shape else (), ())


def _sources(
    skills: list[SkillDeclaration], project: Project, others: Iterable[Node] = ()
) -> Iterator[Node | SkillSource]:
    for skill in skills:
        if source := project.skill_sources.get(skill.name) or skill_source(skill):
            yield source
    yield from others


def _first_use(cursor: Cursor, form: Node) -> Iterator[Node]:
    """A variable is bound in the RAP's header, or else where it first appears in the cursor's own clause."""
    clause = [each for each in form.items[2:] if each.offset <= cursor.start][-1:]
    uses = (each for part in (*form.items[1:2], *clause, form) for each in part.walk())
    for node in uses:
        if node.kind == "variable" and node.value == cursor.word:
            yield node
            return
