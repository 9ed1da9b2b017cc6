"""What the RAPs have said."""

from typing import Any

from raps.trace import TraceEvent

MOST_MESSAGES = 10_000


class Messages:
    def __init__(self) -> None:
        self._said: list[tuple[float, str]] = []

    def watch(self, trace: list[TraceEvent], now_s: float) -> None:
        for event in trace:
            if event.kind == "say" and len(self._said) < MOST_MESSAGES:
                self._said.append((now_s, event.details["message"]))
            elif event.kind == "say" and len(self._said) == MOST_MESSAGES:
                self._said.append((now_s, "There were too many messages to list; the log has them all."))

    def listed(self) -> list[dict[str, Any]]:
        return [{"seconds": round(seconds, 1), "text": text} for seconds, text in self._said]
