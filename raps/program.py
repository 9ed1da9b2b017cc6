"""A checked library of RAPs: what the checker hands to the executor."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from memory import Value
from memory.inquiry import Bindings, Inquiry, Term
from memory.limits import LimitKind
from memory.queries import And, Pattern
from raps.forms import Node
from raps.printer import show
from raps.protocol import Parameter, SkillDeclaration

Derived = TypeVar("Derived")

PROCEED, TERMINATE = -1, -2  # in place of a step's index, as the target of a branch


def runaway_reason(kind: str, rap: str) -> str:
    """Why a RAP fails at one of the limits."""
    return f"runaway-{kind}-in-{rap}"


def runaway_reasons(rap: str) -> list[str]:
    return [runaway_reason(kind, rap) for kind in ("recursion", *get_args(LimitKind))]


class Condition(NamedTuple):
    query: And
    nodes: tuple[Node, ...]  # the query's parts
    clauses: tuple[Value, ...]  # the same, as plain data
    predicates: tuple[str, ...]  # those that it reads
    reads_clock: bool

    @property
    def written(self) -> str:
        return " ".join(map(show, self.clauses))

    def first(self, inquiry: Inquiry, bindings: Bindings) -> Bindings | None:
        parts = self.query.parts
        return next((parts[0] if len(parts) == 1 else self.query).solve(inquiry, bindings), None)

    def first_or_why_not(self, inquiry: Inquiry, bindings: Bindings) -> Bindings | str:
        """The first solution, or else the clause at which the most promising attempt stopped."""
        most_held, closest = 0, bindings
        for held, found in self.query.attempts(inquiry, bindings):
            if held == len(self.clauses):
                return found
            if held > most_held:
                most_held, closest = held, found
        return f"{_show(inquiry, self.clauses[most_held], closest)} does not hold"

    def text(self, inquiry: Inquiry, bindings: Bindings) -> str:
        return " ".join(_show(inquiry, clause, bindings) for clause in self.clauses)


def _show(inquiry: Inquiry, form: Value, bindings: Bindings) -> str:
    """A form as it was written, with the values of its bound variables."""
    if isinstance(form, tuple):
        inquiry.spend(2 * len(form))
        return f"({' '.join([_show(inquiry, each, bindings) for each in form])})"
    return show(inquiry.read(bindings[form]) if form in bindings else form)


class UntypedParameter(NamedTuple):
    name: str
    required: bool = True
    default: Value = None
    expects: str = ""

    def convert(self, value: Value) -> Value:
        return value


class BuiltIn(NamedTuple):
    name: str
    summary: str
    parameters: Sequence[Parameter]


class Argument(NamedTuple):
    parameter: Parameter
    term: Term
    by_keyword: bool
    node: Node


class Call(NamedTuple):
    type: Literal["rap", "skill", "built-in"]
    callee: Rap | SkillDeclaration | BuiltIn
    arguments: tuple[Argument, ...]
    form: Value  # as it was written
    loop: Loop | None = None  # that of a `for-each`

    def text(self, values: Sequence[Value]) -> str:
        if self.loop:
            return show(self.form)
        if not values:
            return f"({self.callee.name})"
        words = [self.callee.name]
        for argument, value in zip(self.arguments, values, strict=True):
            words.append(f":{argument.parameter.name} {show(value)}" if argument.by_keyword else show(value))
        return f"({' '.join(words)})"


class WaitFor(NamedTuple):
    event: Pattern | Condition  # a signal, or a query
    target: int
    reason: str


class OnFail(NamedTuple):
    reason: str | None  # None catches any
    variable: str | None
    target: int
    node: Node  # the reason


@dataclass(eq=False, slots=True)
class Step:
    """Other steps of the net are known by their index. `sequence` and `parallel` are gone by now."""

    label: str
    call: Call
    successors: list[int] = field(default_factory=list)
    predecessor_count: int = 0
    is_branch: bool = False  # it runs only if another step branches to it
    branch_source_count: int = 0
    targets: dict[int, tuple[int, ...]] = field(default_factory=dict)  # and the steps that each one skips
    wait_fors: list[WaitFor] = field(default_factory=list)
    on_fails: list[OnFail] = field(default_factory=list)
    protections: list[tuple[int, Condition]] = field(default_factory=list)
    stops_at_start: list[int] = field(default_factory=list)  # the steps that run `until-start` of this one
    stops_at_end: list[int] = field(default_factory=list)
    timeout: Term | None = None
    event_variables: frozenset[str] = frozenset()  # those that it needs from earlier steps' events


Net = tuple[Step, ...]


@dataclass(eq=False, slots=True)
class Loop:
    condition: Condition
    inputs: tuple[str, ...]  # the variables that its condition reads
    outputs: tuple[str, ...]  # those that it binds
    net: Net


@dataclass(eq=False, slots=True)
class Method:
    name: str
    form: Node
    source: str  # file:line
    context: Condition | None
    variables: tuple[str, ...]  # those that its context can rely on or binds
    net: Net
    exits: tuple[Net, ...]
    key: object = field(default_factory=object)  # a reload hands it on, unless the method was edited

    def nets(self) -> list[Net]:
        """Its own, its clean-up's, and those of the loops within them."""
        nets = [self.net, *self.exits]
        for net in nets:
            nets += [step.call.loop.net for step in net if step.call.loop]
        return nets


@dataclass(eq=False, slots=True)
class Rap:
    name: str
    summary: str
    forms: tuple[Node, ...]  # its definition, then the `extend-rap` forms that add to it
    parameters: Sequence[Parameter]
    defaults: Mapping[str, Node]  # by variable
    monitor: Condition | None = None
    succeed: Condition | None = None
    preconditions: Condition | None = None
    constraints: Condition | None = None
    repeat_while: Condition | None = None
    timeout: Term | None = None
    retries: int = 2
    priority: float | None = None
    forgive_after_s: float | None = None
    methods: tuple[Method, ...] = ()
    # The variables bound by its parameters, then its monitor, then its preconditions.
    scopes: tuple[frozenset[str], ...] = ()
    resources: frozenset[str] = frozenset()  # all that its skills may drive, and those skills' names
    _derived: dict[str, Any] = field(default_factory=dict)

    def reset(self, header: Rap) -> None:
        """Makes it a copy of a RAP that has not been compiled."""
        for each in fields(self):
            setattr(self, each.name, getattr(header, each.name))
        self._derived = {}

    def derived(self, derive: Callable[[Rap], Derived]) -> Derived:
        """What `derive` makes of this RAP, once it is compiled. It is worked out once, and then kept."""
        name = derive.__qualname__
        if name not in self._derived:
            self._derived[name] = derive(self)
        kept: Derived = self._derived[name]
        return kept

    @property
    def source(self) -> str:
        return self.forms[0].source

    def nets(self) -> list[Net]:
        return [net for method in self.methods for net in method.nets()]

    def steps(self) -> list[Step]:
        return [step for net in self.nets() for step in net]

    def calls(self) -> list[Call]:
        return [step.call for step in self.steps()]

    def conditions(self) -> Iterator[Condition]:
        clauses = (self.monitor, self.succeed, self.preconditions, self.constraints, self.repeat_while)
        yield from filter(None, (*clauses, *(method.context for method in self.methods)))
        for step in self.steps():
            yield from (each.event for each in step.wait_fors if isinstance(each.event, Condition))
            yield from (condition for _, condition in step.protections)
            if step.call.loop:
                yield step.call.loop.condition


class Vocabulary(NamedTuple):
    """The symbols that are valid in a mission, each of a kind such as `zone`."""

    symbols: Mapping[str, Collection[str]]  # by kind
    kinds: Mapping[str, str]  # by the name of a parameter or variable, or as `predicate ?variable`
    skills: Set[str]  # those whose parameters and predicates it describes
    placeholders: Set[str] = frozenset()  # valid everywhere, such as `any`
    open_ended: Set[str] = frozenset()  # the kinds that may have more symbols than are listed
    notes: Mapping[str, tuple[str, ...]] = {}  # the notes that it describes, and the names of their values
    naming: Set[str] = frozenset()  # the parameters that make a new symbol of their kind

    def closed(self) -> Vocabulary:
        return self._replace(open_ended=frozenset())


class Program(NamedTuple):
    raps: Mapping[str, Rap]
    skills: Mapping[str, SkillDeclaration]
    predicates: Mapping[str, list[tuple[str, ...]]]  # the variables of each declared form
    notes: frozenset[str]  # the predicates that RAPs `remember` or declare as notes
    vocabulary: Vocabulary | None  # what it was checked against, and a reload will be


def called_raps(rap: Rap) -> list[Rap]:
    return [call.callee for call in rap.calls() if isinstance(call.callee, Rap)]


def skills_reached(call: Call) -> set[str]:
    """The names of all skills that this call could come to enable."""
    calls, visited, names = [call], set(), set()
    while calls:
        call = calls.pop()
        if call.type == "skill":
            names.add(call.callee.name)
        elif isinstance(call.callee, Rap) and call.callee not in visited:
            visited.add(call.callee)
            calls += call.callee.calls()
    return names
