"""Checks `define-test` forms."""

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from memory import Value
from memory.facts import to_value
from memory.inquiry import Bindings, Term
from raps.forms import Node
from raps.language.calls import compile_argument, compile_call, compile_fact, find_callee, pair_arguments
from raps.language.conditions import check_template, compile_condition
from raps.language.findings import Findings
from raps.language.problems import Problems
from raps.language.terms import WILDCARDS, Constant, compile_seconds, compile_term, has_operands, list_of
from raps.program import BuiltIn, Call, Condition, Program
from raps.protocol import Parameter

CLAUSES = (
    "given",
    "run",
    "on",
    "at-time",
    "expect-calls",
    "expect-no-calls",
    "expect-facts",
    "expect-said",
    "expect-result",
)
SKILL_EFFECTS = ("assert", "erase", "report", "signal", "after", "fail", "keep-running")
WORLD_EFFECTS = ("assert", "erase", "cancel")
RESULTS = ("succeeded", "failed", "cancelled", "running")


class CallPattern(NamedTuple):
    node: Node
    constants: Mapping[str, Value]  # by parameter
    variables: Mapping[str, str]

    def match(self, name: str, arguments: Mapping[str, Value]) -> Bindings | None:
        if name != self.node.head or not all(
            _same(arguments[key], each) for key, each in self.constants.items()
        ):
            return None
        found: Bindings = {}
        for key, variable in self.variables.items():
            if found.setdefault(variable, arguments[key]) != arguments[key]:
                return None
        return found


def _same(one: Value, other: Value) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, abs_tol=5e-4)  # as far as a trace shows
    return bool(one == other)


class Effect(NamedTuple):
    node: Node
    terms: tuple[Term, ...]


class Script(NamedTuple):
    call: CallPattern
    effects: tuple[Effect, ...]


@dataclass
class RapTest:
    name: str
    node: Node
    call: Call | None = None
    limit_s: float = math.inf
    scripts: list[Script] = field(default_factory=list)
    events: list[tuple[float, Effect]] = field(default_factory=list)  # `given` is at time 0
    calls: tuple[Node, list[CallPattern | None]] | None = None  # None in the list stands for `...`
    forbidden_calls: list[CallPattern] = field(default_factory=list)
    facts: list[tuple[Node, Condition]] = field(default_factory=list)
    said: list[Node] = field(default_factory=list)
    result: Node | None = None


def compile_tests(
    forms: list[Node], program: Program, problems: Problems, findings: Findings[RapTest] | None = None
) -> list[RapTest]:
    findings = findings or Findings()
    tests: dict[tuple[str, str], RapTest] = {}
    for form in forms:
        if not form.rest or form.rest[0].kind not in ("symbol", "string"):
            problems.add(form, "expected (define-test NAME (run CALL) ...)")
            continue
        test = findings.of((form,), problems, partial(_compile_test, form, program, problems))
        if tests.setdefault((form.file.name, test.name), test) is not test:
            problems.add(form.rest[0], f"there is already a test called {test.name}")
    return list(tests.values())


def _compile_test(form: Node, program: Program, problems: Problems) -> RapTest:
    test = RapTest(str(form.rest[0].value), form)
    compiler = _TestCompiler(test, program, problems)
    for clause in form.items[2:]:
        compiler.add(clause)
    if all(clause.head != "run" for clause in form.items):
        problems.add(form, f"the test {test.name} has no (run CALL)")
    return test


class _TestCompiler:
    def __init__(self, test: RapTest, program: Program, problems: Problems) -> None:
        self._test = test
        self._program = program
        self._problems = problems
        self._seen: set[str] = set()

    def add(self, clause: Node) -> None:
        test, problems, head, rest = self._test, self._problems, clause.head, clause.rest
        if head in ("run", "expect-calls", "expect-result") and head in self._seen:
            problems.add(clause, f"a second ({head} ...); there may be only one")
        self._seen.add(head)
        if head not in CLAUSES:
            problems.unknown(clause.items[0] if head else clause, "unknown clause", CLAUSES)
        elif head == "given":
            test.events.insert(0, (0.0, Effect(clause, self._facts(clause, frozenset()))))
        elif head == "run" and has_operands(clause, 1, 2, "(run CALL [SECONDS])", problems):
            test.call = compile_call(rest[0], frozenset(), self._program, problems)
            test.limit_s = self._seconds(rest[1]) if rest[1:] else math.inf
        elif head == "on" and has_operands(clause, 1, math.inf, "(on CALL EFFECT...)", problems):
            call = self._call(rest[0])
            bound = {each.value for each in rest[0].rest if each.kind == "variable"}
            effects = [self._effect(each, bound, rest[0].head, SKILL_EFFECTS) for each in rest[1:]]
            test.scripts.append(Script(call, tuple(effects)))
        elif head == "at-time" and has_operands(clause, 2, math.inf, "(at-time SECONDS EFFECT...)", problems):
            time_s = self._seconds(rest[0])
            test.events += [(time_s, self._effect(each, frozenset(), "", WORLD_EFFECTS)) for each in rest[1:]]
        elif head == "expect-calls":
            test.calls = clause, [None if each.value == "..." else self._call(each) for each in rest]
        elif head == "expect-no-calls" and has_operands(clause, 1, math.inf, f"({head} CALL...)", problems):
            test.forbidden_calls += map(self._call, rest)
        elif head == "expect-facts":
            test.facts.append((clause, compile_condition(rest, set(), self._program.predicates, problems)))
        elif head == "expect-said" and has_operands(clause, 1, math.inf, '(expect-said "TEXT"...)', problems):
            test.said += rest
        elif head == "expect-result" and has_operands(clause, 1, 1, "(expect-result RESULT)", problems):
            test.result = rest[0]
            if rest[0].head == "failed":
                has_operands(rest[0], 1, 1, "(failed REASON)", problems)
            elif rest[0].value not in RESULTS:
                problems.unknown(rest[0], "unknown result", RESULTS)

    def _seconds(self, node: Node) -> float:
        term = compile_seconds(node, frozenset(), self._problems)
        return float(term.value) if isinstance(term, Constant) else 0.0

    def _call(self, node: Node) -> CallPattern:
        constants: dict[str, Value] = {}
        variables: dict[str, str] = {}
        callee = find_callee(node, self._program, self._problems)
        if isinstance(callee, BuiltIn):
            self._problems.add(node, f"{callee.name} is built in; only skills and RAPs count as calls")
        elif callee:
            for parameter, value, _ in pair_arguments(node, callee, self._problems, needs_all=False):
                if value.kind != "variable":
                    constants[parameter.name] = self._constant(parameter, value)
                elif value.value not in WILDCARDS:
                    variables[parameter.name] = value.value
        return CallPattern(node, constants, variables)

    def _constant(self, parameter: Parameter, node: Node) -> Value:
        term = compile_argument(parameter, node, frozenset(), self._problems)
        try:
            return to_value(parameter.convert(term.value)) if isinstance(term, Constant) else None
        except ValueError:  # reported just above
            return None

    def _facts(self, node: Node, bound: Set[str]) -> tuple[Term, ...]:
        is_pattern = node.head == "erase"
        return tuple(
            compile_fact(each, bound, self._program, self._problems, is_pattern) for each in node.rest
        )

    def _effect(self, node: Node, bound: Set[str], caller: str, valid: tuple[str, ...]) -> Effect:
        head, problems = node.head, self._problems
        terms: tuple[Term, ...] = ()
        if head not in valid:
            problems.unknown(node.items[0] if head else node, "unknown effect", valid)
        elif head in ("assert", "erase", "report"):
            terms = self._facts(node, bound)
        elif head in ("keep-running", "cancel"):
            has_operands(node, 0, 0, f"({head})", problems)
        elif head == "after" and has_operands(node, 1, 1, "(after SECONDS)", problems):
            terms = (Constant(self._seconds(node.rest[0])),)
        elif head == "fail" and has_operands(node, 1, 1, "(fail REASON)", problems):
            terms = (compile_term(node.rest[0], bound, problems),)
        elif head == "signal" and has_operands(node, 1, 1, "(signal (NAME VALUE...))", problems):
            skills, signal = self._program.skills, node.rest[0]
            senders = [skills[caller]] if caller in skills else skills.values()
            signals = {name: [variables] for each in senders for name, variables in each.signals.items()}
            check_template(signal, signals, "signal", problems)
            terms = (list_of([compile_term(each, bound, problems) for each in signal.items]),)
        return Effect(node, terms)
