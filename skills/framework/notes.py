"""The notes that RAPs keep with `remember` and `forget`: facts that outlast the task that made them."""

from memory import Fact, Memory

OWNER = "notes"


class Notes:
    """Always enabled, and never stepped: a note changes at once, so it costs no cycle."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def remember(self, fact: Fact, now_s: float) -> None:
        self._memory.add(OWNER, fact, now_s)

    def forget(self, pattern: Fact, now_s: float) -> None:
        """Erase the notes that fit `pattern`. Facts of other skills stay."""
        for fact in self._memory.match(pattern):
            self._memory.erase(OWNER, fact, now_s)
