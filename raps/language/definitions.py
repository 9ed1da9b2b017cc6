"""Checks `define-rap`, `define-task` and `extend-rap` forms."""

import math
from collections.abc import Set

from memory.facts import unquoted
from raps.forms import Node
from raps.language.conditions import compile_condition
from raps.language.nets import CheckedNet, compile_net
from raps.language.problems import Problems
from raps.language.terms import WILDCARDS, compile_seconds, compile_term, has_operands
from raps.program import Condition, Method, Net, Program, Rap, UntypedParameter

QUERY_CLAUSES = ("succeed", "repeat-while", "preconditions", "constraints", "monitor-state")
NUMBER_CLAUSES = ("timeout", "retries", "priority", "forgive-after")
METHOD_CLAUSES = ("context", "task-net", "on-exit")


def declare_rap(form: Node, problems: Problems) -> Rap | None:
    """The RAP's name and parameters, which are all that its callers need."""
    if not form.rest or not form.rest[0].head:
        problems.add(form.rest[0] if form.rest else form, f"expected ({form.head} (NAME ?parameter...) ...)")
        return None
    header = form.rest[0]
    parameters: dict[str, UntypedParameter] = {}
    defaults: dict[str, Node] = {}
    for node in header.rest:
        has_default = len(node.items) == 2
        variable = node.items[0] if has_default else node
        if variable.kind != "variable" or variable.value in WILDCARDS:
            problems.add(node, f"a parameter is ?name, or (?name DEFAULT) if it is optional, not {node}")
        elif variable.value in parameters:
            problems.add(variable, f"the parameter {variable} appears twice")
        else:
            if has_default:
                defaults[variable.value] = node.items[1]
            default = _default(node.items[1], problems) if has_default else None
            parameters[variable.value] = UntypedParameter(variable.value[1:], not has_default, default)
    return Rap(header.head, form.comment_above(), (form,), tuple(parameters.values()), defaults)


def _default(node: Node, problems: Problems) -> object:
    term = compile_term(node, frozenset(), problems)
    return getattr(term, "value", None)


class DefinitionCompiler:
    def __init__(self, program: Program, problems: Problems) -> None:
        self._program = program
        self._problems = problems
        self._nets: list[CheckedNet] = []

    def compile(self, rap: Rap, forms: tuple[Node, ...]) -> list[CheckedNet]:
        """Fills a RAP in from its definition and the forms that extend it, and returns all its nets."""
        rap.forms, self._nets = forms, []
        self._define(rap, forms[0])
        for form in forms[1:]:
            self._add_methods(rap, [node for node in form.items[2:] if node.head == "method"])
        return self._nets

    def _define(self, rap: Rap, form: Node) -> None:
        body = form.items[2:]
        if body and body[0].kind == "string":
            rap.summary = str(body.pop(0).value)
        methods = [node for node in body if node.head == "method"]
        others = [node for node in body if node.head != "method"]
        clauses = self._by_head(others, (*QUERY_CLAUSES, *NUMBER_CLAUSES, "method"))
        bound = {f"?{parameter.name}" for parameter in rap.parameters}
        parameters = frozenset(bound)
        rap.monitor = self._condition(clauses.get("monitor-state"), bound)
        awake = frozenset(bound)
        rap.succeed = self._condition(clauses.get("succeed"), set(bound))
        rap.preconditions = self._condition(clauses.get("preconditions"), bound)
        rap.scopes = (parameters, awake, frozenset(bound))
        rap.constraints = self._condition(clauses.get("constraints"), set(bound))
        rap.repeat_while = self._condition(clauses.get("repeat-while"), set(bound))
        if (timeout := clauses.get("timeout")) and has_operands(
            timeout, 1, 1, "(timeout SECONDS)", self._problems
        ):
            rap.timeout = compile_seconds(timeout.rest[0], bound, self._problems)
        rap.priority = self._number(clauses.get("priority"), "(priority NUMBER)", -math.inf)
        rap.forgive_after_s = self._number(clauses.get("forgive-after"), "(forgive-after SECONDS)", 0)
        if rap.forgive_after_s is None and form.head == "define-task":
            rap.forgive_after_s = 0
        retries = self._number(clauses.get("retries"), "(retries N), a whole number from 0", 0, is_whole=True)
        rap.retries = rap.retries if retries is None else int(retries)
        self._add_methods(rap, methods)

    def extended_rap(self, form: Node) -> Rap | None:
        if not form.rest or not form.rest[0].is_name:
            self._problems.add(
                form.rest[0] if form.rest else form, "expected (extend-rap NAME (method ...)...)"
            )
            return None
        name, *methods = form.rest
        if name.value not in self._program.raps:
            self._problems.unknown(name, "unknown RAP", self._program.raps)
            return None
        for node in methods:
            if node.head != "method":
                self._problems.add(node, f"extend-rap adds only methods, not {node}")
        return self._program.raps[name.value]

    def _add_methods(self, rap: Rap, nodes: list[Node]) -> None:
        methods: dict[str, Method] = {}
        for number, node in enumerate(nodes, len(rap.methods) + 1):
            method = self._method(node, f"method-{number}", rap.scopes[-1])
            if methods.setdefault(method.name, method) is not method:
                self._problems.add(node, f"{rap.name} has two methods called {method.name}")
        rap.methods = (*methods.values(), *rap.methods)

    def _method(self, form: Node, name: str, scope: Set[str]) -> Method:
        body = form.rest
        if body and body[0].is_name:
            name = body.pop(0).value
        clauses = self._by_head(body, METHOD_CLAUSES)
        bound = set(scope)
        context = self._condition(clauses.get("context"), bound)
        if "task-net" not in clauses and len(clauses) == len(body):
            self._problems.add(form, f"the method {name} has no (task-net ...)")
        steps = clauses["task-net"].rest if "task-net" in clauses else []
        exits = [node for node in (*steps, *clauses.values()) if node.head == "on-exit"]
        net = self._net([node for node in steps if node.head != "on-exit"], bound)
        exit_nets = tuple(self._net([step], bound) for node in exits for step in node.rest)
        return Method(name, form, form.source, context, tuple(sorted(bound)), net, exit_nets)

    def _net(self, nodes: list[Node], bound: Set[str]) -> Net:
        self._nets += compile_net(nodes, bound, self._program, self._problems)
        return self._nets[-1].steps

    def _by_head(self, nodes: list[Node], valid: tuple[str, ...]) -> dict[str, Node]:
        clauses: dict[str, Node] = {}
        for node in nodes:
            if node.head not in valid:
                self._problems.unknown(node.items[0] if node.head else node, "unknown clause", valid)
            elif clauses.setdefault(node.head, node) is not node:
                self._problems.add(node, f"a second ({node.head} ...); there may be only one")
        return clauses

    def _condition(self, clause: Node | None, bound: set[str]) -> Condition | None:
        if clause is None or not has_operands(clause, 1, math.inf, f"({clause.head} QUERY)", self._problems):
            return None
        return compile_condition(clause.rest, bound, self._program.predicates, self._problems)

    def _number(self, clause: Node | None, shape: str, least: float, is_whole: bool = False) -> float | None:
        if clause is None or not has_operands(clause, 1, 1, shape, self._problems):
            return None
        number = unquoted(clause.rest[0].value)
        if not isinstance(number, int | float) or number < least or (is_whole and number % 1):
            self._problems.add(clause.rest[0], f"expected {shape}, not {clause}")
            return None
        return number
