"""The camera head. It says only whether it takes an order, so its angles are worked out from its orders."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivers.p2os import visca
from drivers.p2os.commands import Command, encode

_NOISY_SENDS = 3
_MOST_REPLY_BYTES = 64
_REFRESH_S = 2.0
_LOSS_ALLOWANCE_S = 0.2  # on a noisy link, only the last repeat may get through
_HISTORY_LENGTH = 128
_REPLAYED_S = 4.0  # by then, a head of any speed has all but surely caught up with its orders
_CENTRE = (0.0, 0.0)
_LONGEST_CENTRING_S = visca.travel_time_s(visca.to_angles(visca.MAX_PAN_COUNTS, 0), _CENTRE)
_INITIALISE = encode(Command.TTY2, visca.INITIALISE)
_CLEAR = encode(Command.TTY2, visca.CLEAR)
_ZOOM_OUT = encode(Command.TTY2, visca.zoom(0))
_FLUSH = encode(Command.GETAUX, 0)
_REPLY_BYTES_BEFORE = {b"": 0, _CLEAR: visca.REPLY_BYTES, _INITIALISE: len(visca.INITIALISE)}


class _Move(NamedTuple):
    start_s: float
    start: tuple[float, float]
    target: tuple[float, float]
    wait_s: float  # beyond its travel, until it is certainly at rest

    def angles_at(self, time_s: float, speed: float) -> tuple[float, float]:
        return visca.travel(self.start, self.target, speed * max(0.0, time_s - self.start_s))


class Head:
    def __init__(self, settle_s: float) -> None:
        self.answers = False  # it has taken or refused an aim
        self._settle_s = settle_s
        self._wanted = (0, 0)
        self._sent: tuple[int, int] | None = None
        self._sent_s = self._found_s = self._answerable_s = -math.inf
        self._sends_left = 0
        self._replies: bytes | None = None  # to the newest aim, until they settle its fate
        self._wants_more_replies = False
        self._needs_initialising = True
        self._moves = deque([_Move(0.0, _CENTRE, _CENTRE, math.inf)], maxlen=_HISTORY_LENGTH)

    def aim(self, pan_rad: float, tilt_rad: float) -> None:
        self._wanted = visca.to_counts(pan_rad, tilt_rad)

    def lose_track(self) -> None:
        """The link has been down: the head may have missed commands, or lost power."""
        self._needs_initialising, self._sent = True, None

    def angles_at(self, time_s: float, speed: float = 1.0) -> tuple[float, float, bool]:
        """Pan, tilt, and whether the head was certainly at rest there. At the rated speed, `speed` is 1."""
        move = self._moves_during(time_s, time_s, speed)[-1]
        if time_s >= move.start_s + visca.travel_time_s(move.start, move.target) / speed + move.wait_s:
            return *move.target, True
        return *move.angles_at(time_s, speed), False

    def pans_at(self, times_s: NDArray[np.float64], speed: float) -> NDArray[np.float64]:
        moves = self._moves_during(float(times_s.min()), float(times_s.max()), speed)
        knots = []
        for move, end_s in zip(moves, [*(each.start_s for each in moves[1:]), math.inf], strict=True):
            knots.append((move.start_s, move.start[0]))
            arrival_s = move.start_s + abs(move.target[0] - move.start[0]) / (speed * visca.PAN_SPEED_RAD_S)
            if arrival_s < end_s:
                knots.append((arrival_s, move.target[0]))
        knots_s, pans_rad = zip(*knots, strict=True)
        return np.asarray(np.interp(times_s, knots_s, pans_rad))

    def _moves_during(self, first_s: float, last_s: float, speed: float) -> list[_Move]:
        """They are kept as at the rated speed. At another, a move that cuts one short starts elsewhere."""
        moves = []
        for move in reversed(self._moves):
            if move.start_s <= last_s:
                moves.append(move)
                if move.start_s <= first_s - (speed != 1) * _REPLAYED_S:
                    break
        moves = moves[::-1] or [self._moves[0]]
        for index in range(1, len(moves)):
            start_s, _, target, wait_s = moves[index]
            moves[index] = _Move(start_s, moves[index - 1].angles_at(start_s, speed), target, wait_s)
        return moves

    def on_replies(self, data: bytes, now_s: float) -> None:
        """Take bytes from the AUX port. Any that come too soon answer an earlier aim."""
        if self._replies is None or now_s < self._answerable_s:
            return
        self._replies = (self._replies + data)[-_MOST_REPLY_BYTES:]
        is_accepted = visca.is_accepted(self._replies)
        self._wants_more_replies = is_accepted is None
        if is_accepted is None:
            return
        self.answers, self._replies, self._sends_left = True, None, 0
        if not is_accepted:  # it stands where the clear stopped it
            self._moves[-1] = self._moves[-1]._replace(target=self._moves[-1].start, wait_s=math.inf)
            self._sent = None

    def transmit(self, now_s: float, delay_s: float, is_link_noisy: bool) -> bytes:
        """A head runs one command, holds a second and refuses a third, so a new aim first clears both.

        An aim is repeated until the head accepts it, and a few times if it does not answer.
        """
        if self._wanted != self._sent:
            return self._begin_move(now_s, delay_s, is_link_noisy)
        if self._sends_left:
            self._sends_left -= 1
            # On a quiet link the repeat goes to the second buffer, since a clear would jolt the head.
            return self._send(now_s, _CLEAR if is_link_noisy else b"")
        if now_s - self._sent_s >= _REFRESH_S and self.angles_at(now_s)[2]:
            self._replies = None
            return self._send(now_s, _CLEAR if is_link_noisy else b"") + _ZOOM_OUT
        wants_more, self._wants_more_replies = self._wants_more_replies, False
        return encode(Command.GETAUX, visca.REPLY_BYTES) if wants_more else b""

    def _begin_move(self, now_s: float, delay_s: float, is_link_noisy: bool) -> bytes:
        start_s, before = now_s + delay_s, _CLEAR
        if self._needs_initialising:
            before, self._needs_initialising = _INITIALISE, False
            self._found_s = start_s + _LONGEST_CENTRING_S
        start, target = self.angles_at(start_s)[:2], visca.to_angles(*self._wanted)
        wait_s = max(0.0, self._found_s - start_s) + self._settle_s + is_link_noisy * _LOSS_ALLOWANCE_S
        self._moves.append(_Move(start_s, start, target, wait_s))
        self._sent, self._replies, self._answerable_s = self._wanted, b"", now_s + 2 * delay_s
        if before == _INITIALISE and not is_link_noisy:
            self._sends_left = 0  # the zoom takes the second buffer
            return self._send(now_s, before) + _ZOOM_OUT
        self._sends_left = (_NOISY_SENDS if is_link_noisy else visca.BUFFERS) - 1
        return self._send(now_s, before)

    def _send(self, now_s: float, before: bytes) -> bytes:
        """The firmware hands over replies only when asked, and only once it has as many bytes as that."""
        self._sent_s, self._wants_more_replies = now_s, False
        data = before + encode(Command.TTY2, visca.aim(*self._wanted))
        if self._replies is None:
            return data
        return _FLUSH + data + encode(Command.GETAUX, _REPLY_BYTES_BEFORE[before] + visca.REPLY_BYTES)


class FixedHead:
    """A camera that looks straight ahead at one tilt. Nothing is sent to it."""

    def __init__(self, tilt_rad: float) -> None:
        self._tilt_rad = tilt_rad

    def angles_at(self, time_s: float, speed: float = 1.0) -> tuple[float, float, bool]:
        return 0.0, self._tilt_rad, True

    def pans_at(self, times_s: NDArray[np.float64], speed: float) -> NDArray[np.float64]:
        return np.zeros_like(times_s)
