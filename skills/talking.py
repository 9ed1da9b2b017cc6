"""The skills through which the operator answers and drives. What the operator does comes as outside input."""

import math

from memory import Text
from skills.framework.contract import Outcome, Skill
from skills.routine import PioneerSkill

KEY_LASTS_S = 0.35  # so two of a held key's events may go missing
HAND_SPEED_M_S, HAND_TURN_DEG_S = 0.4, 60.0


class Ask(Skill):
    """Put a question to the operator, and signal the answer: one of the choices, or else any text or number.

    Fails: no-answer, after `patience` seconds.
    """

    fails_with = ("no-answer",)
    signals = ("(answer ?value)",)
    predicates = ("(asking ?text ?choices)",)
    text: str | tuple[str | int | float, ...]
    choices: tuple[str | int | float, ...] = ()
    patience: float = 300.0

    def start(self) -> None:
        self._deadline_s = self.now_s + self.patience

    def step(self) -> Outcome | None:
        if self.outside:
            self.signal("answer", self.outside[0])
            return self.succeed()
        if self.now_s >= self._deadline_s:
            return self.fail("no-answer")
        words = self.text if isinstance(self.text, tuple) else (self.text,)
        self.assert_fact("asking", Text(" ".join(map(str, words))), self.choices)
        return None


class StandStill(PioneerSkill):
    """Keep the wheels, and do nothing with them. In a RAP with a priority, that holds up the work."""

    fails_with = ()
    resources = ("base",)

    def step(self) -> None:
        return None


class FollowKeys(PioneerSkill):
    """Drive as the operator's keys say, for as long as their events keep coming."""

    fails_with = ()
    resources = ("base",)
    _wish = 0.0, 0.0
    _until_s = 0.0

    def step(self) -> None:
        if self.outside:
            speed_m_s, turn_deg_s = self.outside[-1]
            self._wish = (
                _within(speed_m_s, HAND_SPEED_M_S),
                math.radians(_within(turn_deg_s, HAND_TURN_DEG_S)),
            )
            self._until_s = self.now_s + KEY_LASTS_S
        if self.now_s < self._until_s:
            self.robot.drive(*self._wish)


def _within(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))
