"""Checks a call against what it calls: a RAP, a skill or a built-in step."""

import math
from collections.abc import Iterator, Sequence, Set
from difflib import get_close_matches

from memory import ANY, Value
from memory.facts import to_value
from memory.inquiry import Term
from raps.forms import Node
from raps.language.conditions import check_template
from raps.language.problems import Problems
from raps.language.terms import FAULTY, Constant, compile_seconds, compile_term, has_operands, list_of
from raps.printer import show
from raps.program import Argument, BuiltIn, Call, Program, Rap, UntypedParameter
from raps.protocol import Parameter, SkillDeclaration
from raps.sources import SHIPPED_NAMES

Callee = Rap | SkillDeclaration | BuiltIn

FOR_EACH = BuiltIn(
    "for-each",
    "Run steps for each item of a list; or, as (for-each QUERY STEP...), for each solution of a query.",
    [UntypedParameter("item"), UntypedParameter("list"), UntypedParameter("step...")],
)
PERFORM = BuiltIn("perform", "Check and run a task that is held as a list.", [UntypedParameter("task")])
SAY = BuiltIn("say", "Tell the operator something.", [UntypedParameter("value...")])

BUILT_INS = {
    each.name: each
    for each in (
        BuiltIn(
            "remember", "Keep a note: a fact that lasts until it is forgotten.", [UntypedParameter("fact")]
        ),
        BuiltIn("forget", "Erase the notes that fit a pattern.", [UntypedParameter("pattern")]),
        BuiltIn(
            "wait", "Let time pass; with no time given, until stopped.", [UntypedParameter("seconds", False)]
        ),
        BuiltIn("fail", "Fail the method with a reason.", [UntypedParameter("reason")]),
        BuiltIn("the-task", "In the root RAP, run the task that was asked for.", []),
        FOR_EACH,
        PERFORM,
        SAY,
    )
}
# A RAP or a skill may take the name of one of the other built-in steps, and then replaces it.
RESERVED_STEPS = tuple(name for name in BUILT_INS if name not in (FOR_EACH.name, PERFORM.name, SAY.name))

FAULTY_CALL = Call("built-in", BuiltIn("", "", ()), (), ())


def signature(callee: Callee) -> str:
    """Such as `(navigate ?x ?y [:stop-short 0.0])`."""
    words = [
        f"?{each.name}" if each.required else f"[:{each.name} {show(to_value(each.default))}]"
        for each in callee.parameters
    ]
    return f"({' '.join((callee.name, *words))})"


def is_shipped(node: Node) -> bool:
    return node.file.name.startswith(SHIPPED_NAMES)


def built_in(name: str, program: Program) -> BuiltIn | None:
    return None if name in program.raps or name in program.skills else BUILT_INS.get(name)


def find_callee(node: Node, program: Program, problems: Problems) -> Callee | None:
    name = node.head
    if not name:
        problems.add(node, f"expected a call such as (navigate ?x ?y), not {node}")
        return None
    rap = program.raps.get(name)
    if rap and name in program.skills and is_shipped(rap.forms[0]) != is_shipped(node):
        rap = None  # the shipped files and the user's each mean their own
    callee = rap or built_in(name, program)
    if callee:
        return callee
    if name not in program.skills:
        callable_skills = [each.name for each in program.skills.values() if not each.always_on]
        problems.unknown(node.items[0], "unknown RAP or skill", [*program.raps, *callable_skills, *BUILT_INS])
    elif program.skills[name].always_on:
        problems.add(node.items[0], f"{name} is always on, so a RAP cannot call it; read its facts instead")
    else:
        return program.skills[name]
    return None


def compile_call(node: Node, bound: Set[str], program: Program, problems: Problems) -> Call:
    callee = find_callee(node, program, problems)
    if callee is None:
        for each in node.rest:
            if each.kind == "variable":
                compile_term(each, bound, problems)
        return FAULTY_CALL
    if callee is FOR_EACH:
        problems.add(node, "for-each can only be a step of a method; write a RAP for it")
        return FAULTY_CALL
    arguments = []
    for parameter, value, by_keyword in pair_arguments(node, callee, problems):
        if isinstance(callee, BuiltIn):
            term = _built_in_argument(callee.name, value, bound, program, problems)
        else:
            term = compile_argument(parameter, value, bound, problems)
        arguments.append(Argument(parameter, term, by_keyword, value))
    if isinstance(callee, BuiltIn):
        return Call("built-in", callee, tuple(arguments), node.form())
    return Call("rap" if isinstance(callee, Rap) else "skill", callee, tuple(arguments), node.form())


def compile_argument(parameter: Parameter, node: Node, bound: Set[str], problems: Problems) -> Term:
    term = compile_term(node, bound, problems)
    if isinstance(term, Constant) and not accepts(parameter, term.value):
        choices = parameter.expects.split(" | ")
        if node.is_name and len(choices) > 1:
            problems.unknown(node, f"{parameter.name} cannot be", choices)
        else:
            problems.add(node, f"expected {parameter.expects} for {parameter.name}, not {node}")
    return term


def accepts(parameter: Parameter, value: Value) -> bool:
    try:
        parameter.convert(value)
    except ValueError:
        return False
    return True


def pair_arguments(
    node: Node, callee: Callee, problems: Problems, needs_all: bool = True
) -> Iterator[tuple[Parameter, Node, bool]]:
    """Each argument with its parameter, and whether it was given by keyword."""
    if callee is SAY:
        has_operands(node, 1, math.inf, "(say VALUE...)", problems)
        yield from ((callee.parameters[0], item, False) for item in node.rest)
        return
    by_name = {each.name: each for each in callee.parameters}
    given: set[str] = set()
    unfilled = list(callee.parameters)  # emptied by the first keyword
    items, position, is_sound = node.rest, 0, True
    while position < len(items):
        item = items[position]
        if not _is_parameter_name(items, position, callee.parameters, unfilled):
            if not unfilled:
                problems.add(item, f"one argument too many: {item}; expected {signature(callee)}")
                return
            given.add(unfilled[0].name)
            yield unfilled.pop(0), item, False
            position += 1
            continue
        if item.value not in by_name:
            problems.unknown(item, f"{callee.name} has no parameter", by_name, prefix=":")
            is_sound = False
        elif item.value in given:
            problems.add(item, f"{item} is given twice")
        elif position + 1 == len(items):
            problems.add(item, f"{item} needs a value after it")
            is_sound = False
        else:
            given.add(item.value)
            yield by_name[item.value], items[position + 1], True
        unfilled, position = [], position + 2
    missing = [f"?{each.name}" for each in callee.parameters if each.required and each.name not in given]
    if missing and needs_all and is_sound:
        problems.add(node, f"{node} lacks {' and '.join(missing)}; expected {signature(callee)}")


def _is_parameter_name(
    items: list[Node], position: int, parameters: Sequence[Parameter], unfilled: list[Parameter]
) -> bool:
    """`:word` is also a value, as in `(pickup :paper)`, so a misspelt name is told by what follows it."""
    if items[position].kind != "keyword":
        return False
    names = [each.name for each in parameters]
    if items[position].value in names or not unfilled:
        return True
    if unfilled[0].required or position + 1 == len(items):
        return False
    following = items[position + 1]
    if following.kind == "keyword" and following.value in names:
        return False
    # An optional parameter may be filled by a value too, as in `(ehd-detect-obj :paper 1 1)`.
    return len(unfilled) < len(parameters) or bool(
        get_close_matches(items[position].value, names, cutoff=0.7)
    )


def compile_fact(node: Node, bound: Set[str], program: Program, problems: Problems, is_pattern: bool) -> Term:
    """A term that gives a fact. In a pattern, an unbound variable stands for any value."""
    if not check_template(node, program.predicates, "predicate", problems):
        return FAULTY
    values = [
        Constant(ANY)
        if is_pattern and each.kind == "variable" and each.value not in bound
        else compile_term(each, bound, problems)
        for each in node.rest
    ]
    return list_of([Constant(node.head), *values])


def _built_in_argument(name: str, node: Node, bound: Set[str], program: Program, problems: Problems) -> Term:
    if name == "wait":
        return compile_seconds(node, bound, problems)
    if name == "say":
        return compile_term(node, bound, problems)
    if name == "perform":
        if node.kind not in ("list", "variable"):
            problems.add(node, f"expected a variable or a list that holds a task, not {node}")
        return compile_term(node, bound, problems)
    if name == "fail":
        if node.kind in ("list", "number"):
            problems.add(node, f"a reason is a symbol, not {node}")
        return compile_term(node, bound, problems)
    if name == "forget" and node.head in program.predicates and node.head not in program.notes:
        problems.add(node, f"only notes can be forgotten, and no RAP remembers ({node.head} ...)")
    return compile_fact(node, bound, program, problems, is_pattern=name == "forget")
