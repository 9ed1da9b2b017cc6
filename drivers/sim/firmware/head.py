"""The camera head, which obeys the VISCA messages that the firmware passes on, and answers them."""

import math

from config.robot import CameraSettings
from drivers.p2os import visca
from drivers.sim.body import STEP_S, Body
from drivers.sim.firmware.variant import Variant

_SOCKETS = (1, 2)
_CANCEL = {bytes((0x81, 0x20 | socket)) + visca.END: socket for socket in _SOCKETS}
_REPLIES_TO_BROADCASTS = {visca.CLEAR_ALL: visca.CLEAR_ALL, visca.SET_ADDRESS: bytes.fromhex("883002ff")}


class Head:
    """With buffers, a move holds one until it ends, the next waits in the other, and a third is refused.

    Without them, each move replaces the last. A fixed camera neither moves nor answers.
    """

    def __init__(self, body: Body, camera: CameraSettings, variant: Variant) -> None:
        self._body, self._variant = body, variant
        self._is_deaf = camera.is_fixed or not variant.has_head
        self._angles = (0.0, math.radians(camera.fixed_tilt_deg) if self._is_deaf else 0.0)
        self._targets: dict[int, tuple[float, float]] = {}  # by socket, oldest first
        body.aim_head(*self._angles)

    def receive(self, string: bytes) -> bytes:
        """Return its replies."""
        return b"" if self._is_deaf else b"".join(map(self._obey, visca.split(string)))

    def step(self) -> bytes:
        """Return its reply if a move has ended."""
        if self._targets:
            socket, target = next(iter(self._targets.items()))
            self._angles = visca.travel(self._angles, target, STEP_S * self._variant.head_speed)
            self._body.aim_head(*self._angles)
            if self._angles == target:
                del self._targets[socket]
                return visca.reply(visca.COMPLETED, socket)
        return b""

    def _obey(self, message: bytes) -> bytes:
        if message in (visca.CLEAR, visca.CLEAR_ALL):
            self._targets.clear()
        if message in _REPLIES_TO_BROADCASTS:
            return _REPLIES_TO_BROADCASTS[message]
        if message == visca.CLEAR:
            return visca.reply(visca.COMPLETED, 0)
        if socket := _CANCEL.get(message):
            was_running = self._targets.pop(socket, None)
            return visca.reply(visca.FAILED, socket, visca.CANCELLED if was_running else visca.NO_SOCKET)
        counts = visca.decode_aim(message)
        if counts and not self._variant.has_head_buffers:
            self._targets.clear()
        free = [socket for socket in _SOCKETS if socket not in self._targets]
        if not free:
            return visca.reply(visca.FAILED, 0, visca.BUFFERS_FULL)
        if not counts:  # whatever else it is asked takes no time, and changes nothing
            return visca.reply(visca.ACCEPTED, free[0]) + visca.reply(visca.COMPLETED, free[0])
        self._targets[free[0]] = visca.to_angles(*counts)
        return visca.reply(visca.ACCEPTED, free[0])
