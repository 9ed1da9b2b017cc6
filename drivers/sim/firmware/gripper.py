"""The simulated firmware's gripper server."""

from config.robot import GripperSettings
from drivers.p2os.commands import MAX_GRIPPER_TICKS, GripperAction
from drivers.p2os.status import SWITCH_BYTES
from drivers.sim.body import STEP_S, Body

_OPEN, _CLOSE, _UP, _DOWN = -1, 1, 1, -1
_MOTIONS = {  # paddles and lift; None leaves one as it is
    GripperAction.OPEN: (_OPEN, None),
    GripperAction.CLOSE: (_CLOSE, None),
    GripperAction.STOP_PADDLES: (0, None),
    GripperAction.LIFT_UP: (None, _UP),
    GripperAction.LIFT_DOWN: (None, _DOWN),
    GripperAction.STOP_LIFT: (None, 0),
    GripperAction.STORE: (_CLOSE, _UP),
    GripperAction.DEPLOY: (_OPEN, _DOWN),
    GripperAction.HALT: (0, 0),
}


class GripperServer:
    """Its times are in steps, which are as long as the protocol's ticks."""

    def __init__(self, body: Body, settings: GripperSettings) -> None:
        self.paddles = self.lift = 0
        self.squeeze_steps = 10
        self._body = body
        self._full_lift_steps = round((settings.lift_travel_m / settings.lift_speed_m_s + 1) / STEP_S)
        self._lift_steps = self._squeezed_steps = 0
        self._last_paddles = self._last_lift = 0
        self._awaiting_value: int | None = None

    def act(self, action: int) -> None:
        self._awaiting_value = action
        if action not in _MOTIONS:
            return
        paddles, lift = _MOTIONS[GripperAction(action)]
        if paddles is not None:
            self.paddles, self._squeezed_steps = paddles, 0
            self._last_paddles = paddles or self._last_paddles
        if lift is not None:
            self._run_lift(lift, self._full_lift_steps)

    def set_value(self, value: int) -> None:
        if self._awaiting_value == GripperAction.SET_SQUEEZE:
            self.squeeze_steps = max(1, min(100, value))
        elif self._awaiting_value == GripperAction.TIMED_LIFT:
            self._run_lift((value > 0) - (value < 0), min(abs(value), MAX_GRIPPER_TICKS))

    def after_step(self) -> None:
        if self.lift:
            self._lift_steps -= 1
            if self._lift_steps <= 0:
                self.lift = 0
        if self.paddles:
            switches = self._body.gripper_switches()
            if self.paddles == _OPEN:
                self.paddles *= not switches.fully_open
            elif switches.left_pressed and switches.right_pressed:
                self._squeezed_steps += 1
                self.paddles *= self._squeezed_steps < self.squeeze_steps

    def report(self) -> tuple[int, int]:
        """The switch byte and the state byte."""
        switches = self._body.gripper_switches()
        is_lift_moving = bool(self.lift) and not switches.lift_at_end
        state = (
            switches.fully_open
            | (self._last_paddles == _CLOSE and not self.paddles) << 1
            | bool(self.paddles) << 2
            | switches.lift_at_end << (4 if self._last_lift == _UP else 5)
            | is_lift_moving << 6
        )
        return SWITCH_BYTES[switches] | is_lift_moving << 6 | bool(self.paddles) << 7, state

    def _run_lift(self, direction: int, steps: int) -> None:
        self.lift, self._lift_steps = direction, steps
        self._last_lift = direction or self._last_lift
