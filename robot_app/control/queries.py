"""Tries a person's query against memory, as it is or as a log shows it."""

from collections.abc import Iterable
from itertools import islice

from memory import Fact, Memory
from memory.inquiry import Inquiry
from memory.limits import LimitError
from raps.errors import RapError
from raps.forms import File, Node
from raps.language.checker import check
from raps.language.conditions import Templates, compile_condition
from raps.language.problems import Problems
from raps.language.reader import read
from raps.printer import show
from raps.program import Condition
from raps.sources import Source
from robot_app.control.catalogue import shipped_skills
from robot_app.control.cycle import MAX_TEXT
from skills.framework.declaration import declare

MAX_SOLUTIONS = 100


def read_query(text: str, predicates: Templates) -> Condition:
    """Several queries in a row must all hold. Raises RapError."""
    if len(text) > MAX_TEXT:
        raise RapError(f"query: it is longer than {MAX_TEXT:,} characters")
    file, problems = File("query", text), Problems()
    forms = read(file, problems).forms
    if not forms:
        problems.add(Node("list", [], file, 0), "expected a query, such as (litter ?id paper ? ?)")
    problems.raise_any()
    condition = compile_condition(forms, set(), predicates, problems)
    problems.raise_any()
    return condition


class QueryDesk:
    """A log holds no skills, so a user's own predicates are known only while they have facts."""

    def __init__(self, rap_sources: Iterable[Source]) -> None:
        skills = {each.name: each for each in map(declare, shipped_skills())}
        self._predicates = check(rap_sources, skills).program.predicates

    def solve(self, text: str, facts: Iterable[tuple[Fact, float]], now_s: float) -> list[dict[str, str]]:
        """Each fact comes with the time at which it became true. Raises RapError."""
        memory, predicates = Memory(), {name: list(forms) for name, forms in self._predicates.items()}
        try:
            for fact, since_s in facts:
                memory.add(fact[0], fact, since_s)
                forms = predicates.setdefault(fact[0], [])
                if all(len(form) != len(fact) - 1 for form in forms):
                    forms.append(("?value",) * (len(fact) - 1))
            solutions = read_query(text, predicates).query.solve(Inquiry(memory, now_s), {})
            return [
                {variable: show(value) for variable, value in found.items()}
                for found in islice(solutions, MAX_SOLUTIONS)
            ]
        except LimitError as error:
            raise RapError(f"query: {error}") from None
