"""The words that can stand at a cursor."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from raps.forms import Node
from raps.language.calls import BUILT_INS, Callee, signature
from raps.language.conditions import QUERY_FORMS
from raps.language.definitions import METHOD_CLAUSES, NUMBER_CLAUSES, QUERY_CLAUSES
from raps.language.flow import ValueFlow
from raps.language.nets import CLAUSES, GROUPINGS
from raps.language.reader import TOP_LEVEL_FORMS
from raps.language.reasons import known_reasons
from raps.language.terms import ARITHMETIC, WILDCARDS
from raps.program import Program, Rap
from raps.testing import notation
from robot_app.authoring.lsp.cursor import Cursor, Role
from robot_app.authoring.lsp.glossary import GLOSSARY

MAX_COMPLETIONS = 300

_FORMS: dict[Role, Iterable[str]] = {
    "top-level": TOP_LEVEL_FORMS,
    "rap-clause": (*QUERY_CLAUSES, *NUMBER_CLAUSES, "method"),
    "extension": ("method",),
    "method-clause": METHOD_CLAUSES,
    "step": GROUPINGS,
    "step-clause": CLAUSES,
    "query": QUERY_FORMS,
    "event": QUERY_FORMS,
    "test-clause": notation.CLAUSES,
    "effect": dict.fromkeys((*notation.SKILL_EFFECTS, *notation.WORLD_EFFECTS)),
    "value": ARITHMETIC,
}


class Completion(NamedTuple):
    word: str
    kind: Literal["Keyword", "Function", "Struct", "Event", "Variable", "Property", "Value"]
    detail: str = ""


def completions(cursor: Cursor, typed: str, whole_form: Node, program: Program) -> list[Completion]:
    """Those that contain what is typed, up to the limit. `whole_form` goes on past the cursor."""
    found = _arguments(cursor, whole_form, program) if cursor.before else _first_words(cursor.role, program)
    return list(dict.fromkeys(islice((each for each in found if typed in each.word), MAX_COMPLETIONS)))


def labelled_steps(form: Node) -> dict[str, Node]:
    """The steps of a form whose first word is followed by a call."""
    nets = (each for each in form.lists() if each.head in ("task-net", "on-exit", "for-each", *GROUPINGS))
    steps = (step for net in nets for step in net.rest if step.rest and step.rest[0].kind == "list")
    return {step.head: step for step in steps if step.head not in ("", "on-exit", *GROUPINGS, *BUILT_INS)}


def _first_words(role: Role, program: Program) -> Iterator[Completion]:
    yield from (Completion(word, "Keyword", GLOSSARY.get(word, ("",))[0]) for word in _FORMS.get(role, ()))
    if role in ("step", "call"):
        skills = (skill for skill in program.skills.values() if not skill.always_on)
        callees: list[Callee] = [*BUILT_INS.values(), *skills, *program.raps.values()]
        for callee in callees:
            yield Completion(callee.name, "Function", signature(callee))
    if role == "event":
        for skill in program.skills.values():
            for name, variables in skill.signals.items():
                yield Completion(name, "Event", f"({' '.join((name, *variables))})")
    if role in ("query", "fact", "event"):
        for name, shapes in program.predicates.items():
            yield Completion(name, "Struct", f"({' '.join((name, *shapes[0]))})")


def _arguments(cursor: Cursor, whole_form: Node, program: Program) -> Iterator[Completion]:
    head, position = cursor.head, len(cursor.before)
    if head == "extend-rap" and position == 1:
        yield from (Completion(rap.name, "Function", signature(rap)) for rap in program.raps.values())
    elif (head, position) in (("on-fail", 1), ("fail", 1), ("failed", 1)):
        yield from (Completion(reason, "Value") for reason in sorted(known_reasons(program)))
    elif (
        cursor.role == "step-clause"
        and head != "timeout"
        and position == 1 + (head in ("wait-for", "on-fail"))
    ):
        actions = (":proceed", ":terminate") if position == 2 else ()
        yield from (Completion(word, "Value") for word in (*labelled_steps(whole_form), *actions))
        return
    yield from (Completion(symbol, "Value") for symbol in _symbols(cursor, program))
    callee = program.raps.get(head) or program.skills.get(head)
    for parameter in callee.parameters if callee and cursor.role in ("step", "call") else ():
        yield Completion(f":{parameter.name}", "Property", parameter.expects)
    extended = program.raps.get(str(cursor.form.items[1].value)) if cursor.form.head == "extend-rap" else None
    variables = {each.value for each in cursor.form.walk() if each.kind == "variable"}
    variables.update(extended.scopes[-1] if extended and extended.scopes else ())
    yield from (Completion(name, "Variable") for name in sorted(variables.difference(WILDCARDS)))


def _symbols(cursor: Cursor, program: Program) -> Iterator[str]:
    """The types, zones, places or choices that suit this argument of a call or a predicate."""
    vocabulary, head, index = program.vocabulary, cursor.head, len(cursor.before) - 1
    assert vocabulary is not None
    names: Iterable[str] = ()
    callee = program.raps.get(head) or program.skills.get(head)
    if cursor.role in ("step", "call") and callee:
        named = [each for each in callee.parameters if cursor.before[-1].form() == f":{each.name}"]
        for parameter in named or callee.parameters[index : index + 1]:
            is_rap = isinstance(callee, Rap)
            yield from parameter.expects.split(" | ") if _lists_choices(parameter.expects) else ()
            flow = ValueFlow(program, vocabulary)
            names = flow.reached((program.raps[head], f"?{parameter.name}")) if is_rap else [parameter.name]
    elif cursor.role in ("query", "fact", "event"):
        variables = [name for shape in program.predicates.get(head, ()) for name in shape[index : index + 1]]
        names = [name for variable in variables for name in (f"{head} {variable}", variable[1:])]
    for kind in sorted({vocabulary.kinds[name] for name in names if name in vocabulary.kinds}):
        yield from vocabulary.symbols[kind]


def _lists_choices(expects: str) -> bool:
    return " | " in expects and "symbol" not in expects and "number" not in expects
