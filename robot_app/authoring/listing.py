"""Describes RAPs, skills and predicates from their own declarations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import wrap

from config.errors import InputError, nearest
from raps.forms import printable
from raps.language.calls import BUILT_INS, signature
from raps.program import BuiltIn, Program, Rap
from raps.protocol import SkillDeclaration
from robot_app.authoring.skill_source import skill_source

_WIDTH = 100


def resolve_names(program: Program, names: Sequence[str], raps_only: bool = False) -> list[str]:
    known = [*program.raps, *(() if raps_only else (*program.skills, *BUILT_INS, *program.predicates))]
    for name in names:
        if name.casefold() not in known:
            what = "RAP" if raps_only else "RAP, skill or predicate"
            raise InputError(f"there is no {what} {name}; did you mean {nearest(name, known, 0)}?")
    return [name.casefold() for name in names]


def listing(program: Program, names: Sequence[str] = ()) -> Iterator[str]:
    """Lines about the given names, with their source; or a few about each of them all."""
    skills = program.skills.values()
    sections: dict[str, dict[str, Iterable[str]]] = {
        "RAPs": {name: describe_rap(rap, bool(names)) for name, rap in program.raps.items()},
        "Skills": {each.name: describe_skill(each, bool(names)) for each in skills if not each.always_on},
        "Skills that are always on": {
            each.name: describe_skill(each, bool(names)) for each in skills if each.always_on
        },
        "Built-in steps": {name: heading(each) for name, each in BUILT_INS.items()},
        "Predicates": {name: describe_predicate(name, program) for name in program.predicates},
    }
    for title, entries in sections.items():
        if shown := sorted(name for name in entries if not names or name in names):
            yield title
            for name in shown:
                yield from (f"  {line}".rstrip() for line in entries[name])
            yield ""


def heading(callee: Rap | SkillDeclaration | BuiltIn) -> Iterator[str]:
    yield signature(callee)
    yield from wrap(callee.summary, _WIDTH, initial_indent="    ", subsequent_indent="    ")


def _field(name: str, values: Iterable[str]) -> Iterator[str]:
    if text := ", ".join(values):
        yield f"    {name + ':':<12}{text}"


def _templates(templates: Mapping[str, tuple[str, ...]]) -> Iterator[str]:
    return (f"({' '.join((name, *variables))})" for name, variables in templates.items())


def describe_rap(rap: Rap, shows_source: bool) -> Iterator[str]:
    yield from heading(rap)
    yield from _field("wakes when", [rap.monitor.written] if rap.monitor else [])
    yield from _field("succeeds", [rap.succeed.written] if rap.succeed else [])
    yield from _field("priority", [] if rap.priority is None else [f"{rap.priority:g}"])
    yield from _field("methods", (method.name for method in rap.methods))
    yield from _field("source", [rap.source])
    for form in rap.forms if shows_source else ():
        origin = [] if form is rap.forms[0] else [f";; {form.source}"]
        yield from _quoted(origin + form.text.splitlines())


def _quoted(source_lines: list[str]) -> Iterator[str]:
    yield ""
    yield from (f"    {printable(line)}" for line in source_lines)
    yield ""


def describe_skill(skill: SkillDeclaration, shows_source: bool) -> Iterator[str]:
    yield from heading(skill)
    by_type: dict[str, list[str]] = {}
    for parameter in skill.parameters:
        by_type.setdefault(parameter.expects, []).append(parameter.name)
    for number, (expects, names) in enumerate(by_type.items()):
        yield f"    {'' if number else 'takes:':<12}{', '.join(names)}: {expects}"
    yield from _field("drives", skill.resources)
    yield from _field("signals", _templates(skill.signals))
    yield from _field("fails with", skill.fails_with or ())
    yield from _field("asserts", _templates(skill.predicates))
    if shows_source and (place := skill_source(skill)):
        yield from _field("source", [f"{place.path}:{place.line}"])
        yield from _quoted(place.lines)


def describe_predicate(name: str, program: Program) -> Iterator[str]:
    owners = [skill.name for skill in program.skills.values() if name in skill.predicates]
    owners += ["remember"] * (name in program.notes)
    for variables in program.predicates[name]:
        yield f"{next(_templates({name: variables})):<45} from {', '.join(owners)}"
