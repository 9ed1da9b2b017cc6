"""Reads and checks what an operator writes: tasks, facts, and patterns of facts to forget."""

from config.errors import InputError, suggest
from config.mission import Mission
from memory import ANY, Fact
from raps.forms import File, Node
from raps.language.calls import compile_fact
from raps.language.problems import Problems
from raps.language.reader import read
from raps.program import Call, Program
from robot_app.control.checks import check_task
from robot_app.control.cycle import MAX_TEXT

_CONTROLLERS_OWN = ("errand", "driven-by-hand")


def read_order(mission: Mission, program: Program, kind: str, text: object, origin: str) -> Call | Fact:
    """`kind` is task, fact or forget. Raises RapError or InputError, with a message that names `origin`."""
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise InputError(f"{origin}: {kind}: must be text, of at most {MAX_TEXT:,} characters")
    if kind == "task":
        return check_task(mission, text, origin, program)
    return _read_note(program, File(f"{origin}: {kind}", text), is_pattern=kind == "forget")


def _read_note(program: Program, file: File, is_pattern: bool) -> Fact:
    """What the skills assert is beyond the operator's reach, so the robot cannot be told that it is safe."""
    problems = Problems()
    forms = read(file, problems).forms
    problems.raise_any()
    node = forms[-1] if forms else Node("list", [], file, 0)
    notes = program.notes if is_pattern else program.notes.difference(_CONTROLLERS_OWN)
    if len(forms) != 1 or not node.head:
        problems.add(node, "expected one fact, such as (avoid-room kitchen)")
    elif node.head not in program.predicates:
        problems.unknown(node.items[0], "no RAP keeps or declares the note", notes)
    elif node.head not in notes:
        problems.add(node, f"only the robot asserts ({node.head} ...)")
    problems.raise_any()
    term = compile_fact(node, set(), program, problems, is_pattern)
    problems.raise_any()
    fact: Fact = term({})
    if vocabulary := program.vocabulary:
        for name, value in zip(vocabulary.notes.get(node.head, ()), fact[1:], strict=False):
            valid = vocabulary.symbols[name]
            if value is not ANY and value not in valid:
                hint = suggest(str(value), valid) if valid else "the mission has none"
                raise InputError(f"{file.name}: there is no {name} {value!r}; {hint}")
    return fact
