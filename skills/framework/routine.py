"""Skills that read from top to bottom: a generator that yields once a cycle."""

from collections.abc import Callable, Generator

from skills.framework.contract import Outcome, Skill

Steps = Generator[None, None, str | None]  # returns the reason for failing, or None


class Routine(Skill):
    def run(self) -> Steps:
        raise NotImplementedError

    def start(self) -> None:
        self._steps = self.run()

    def step(self) -> Outcome | None:
        try:
            next(self._steps)
        except StopIteration as end:
            return self.fail(end.value) if end.value else self.succeed()
        return None

    def stop(self) -> None:
        self._steps.close()

    def wait_until(self, holds: Callable[[], object], timeout_s: float) -> Generator[None, None, bool]:
        deadline_s = self.now_s + timeout_s
        while not holds():
            if self.now_s >= deadline_s:
                return False
            yield
        return True

    def pause(self, seconds: float) -> Generator[None, None, bool]:
        return self.wait_until(lambda: False, seconds)
