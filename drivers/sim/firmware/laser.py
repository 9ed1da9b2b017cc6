"""The simulated laser's commands and packets, which are those of the maker's simulator."""

from collections.abc import Callable

from drivers.p2os.commands import Command
from drivers.p2os.laser import Fan, encode_scan
from drivers.sim.body import Body

_FINEST_STEP_CDEG = 25


class LaserServer:
    def __init__(self, body: Body) -> None:
        self._body = body
        self.reset()

    def reset(self) -> None:
        self._is_on, self._fan = False, Fan()
        self._bearings_rad = self._fan.bearings_rad()

    def commands(self) -> dict[int, Callable[[int], None]]:
        """ARIA sends the older numbers. Two of those are also the gripper's, which has the first claim."""
        handlers: dict[tuple[int, int], Callable[[int], None]] = {
            (Command.LASER_ENABLE, 35): self._switch,
            (Command.LASER_FIRST, 36): lambda value: self._aim(first_deg=value),
            (Command.LASER_LAST, 37): lambda value: self._aim(last_deg=value),
            (Command.LASER_STEP, 38): lambda value: self._aim(step_cdeg=value),
        }
        return {number: handler for numbers, handler in handlers.items() for number in numbers}

    def report(self) -> bytes:
        return encode_scan(self._body.scan(self._bearings_rad)) if self._is_on else b""

    def _switch(self, value: int) -> None:
        self._is_on = bool(value)

    def _aim(self, **change: int) -> None:
        fan = self._fan._replace(**change)
        if -180 <= fan.first_deg < fan.last_deg <= 180 and fan.step_cdeg >= _FINEST_STEP_CDEG:
            self._fan, self._bearings_rad = fan, fan.bearings_rad()
