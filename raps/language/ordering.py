"""Which steps of a net come before which. Sets of steps are the bits of an int."""

from collections.abc import Iterator
from graphlib import TopologicalSorter

from raps.program import Net


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class Ordering:
    """Completes steps whose successors and targets are filled in. Raises graphlib.CycleError."""

    def __init__(self, net: Net) -> None:
        self._net = net
        self.predecessors: list[list[int]] = [[] for _ in net]
        self.branch_sources: list[list[int]] = [[] for _ in net]
        is_written_in_order = True
        for index, step in enumerate(net):
            for successor in step.successors:
                self.predecessors[successor].append(index)
            for target in step.targets:
                self.branch_sources[target].append(index)
            is_written_in_order &= all(index < other for other in (*step.successors, *step.targets))
        self.in_order = list(range(len(net)))
        if not is_written_in_order:
            graph = {index: self.predecessors[index] + self.branch_sources[index] for index in self.in_order}
            self.in_order = list(TopologicalSorter(graph).static_order())
        self._after = [0] * len(net)  # by order alone
        self._later = [0] * len(net)  # by order or by branching
        for index in reversed(self.in_order):
            for other in net[index].successors:
                self._after[index] |= 1 << other | self._after[other]
            for other in (*net[index].successors, *net[index].targets):
                self._later[index] |= 1 << other | self._later[other]
        self._rank = {index: rank for rank, index in enumerate(self.in_order)}
        self._followers = list(self._later)  # the steps that start only once a step has ended
        for index, step in enumerate(net):
            for other in step.stops_at_start:
                self._followers[other] |= 1 << index | self._later[index]
            for other in step.stops_at_end:
                self._followers[other] |= self._later[index]
        self.branch_of: list[int | None] = [None] * len(net)  # the branch without which a step never runs
        for index in self.in_order:
            self._complete(index)

    def _complete(self, index: int) -> None:
        step, sources = self._net[index], self.branch_sources[index]
        step.predecessor_count, step.branch_source_count = len(self.predecessors[index]), len(sources)
        step.is_branch = bool(sources) and not any(self._after[source] >> index & 1 for source in sources)
        for target in step.targets:
            step.targets[target] = tuple(members(self._after[index] & ~(1 << target | self._later[target])))
        branches = [self.branch_of[each] for each in self.predecessors[index]]
        if step.is_branch:
            self.branch_of[index] = index
        elif branches and None not in branches:
            self.branch_of[index] = branches[0]

    def unordered(self, index: int, others: int) -> int:
        """Those of `others` that are not known to start after this step has ended."""
        return others & ~self._followers[index]

    def may_overlap(self, first: int, second: int) -> bool:
        """A branch takes the place of the step that leads to it, so it overlaps only what that step does."""
        pending, seen = [(first, second)], set()
        while pending:
            pair = pending.pop()
            if pair in seen or pair[0] == pair[1] or self._are_ordered(*pair):
                continue
            seen.add(pair)
            one, other = sorted(pair, key=self._branch_rank)
            branch = self.branch_of[other]
            if branch is None or branch == self.branch_of[one]:
                return True
            pending += [(one, source) for source in self.branch_sources[branch]]
        return False

    def _branch_rank(self, index: int) -> int:
        branch = self.branch_of[index]
        return -1 if branch is None else self._rank[branch]

    def _are_ordered(self, first: int, second: int) -> bool:
        return bool((self._followers[first] >> second | self._followers[second] >> first) & 1)
