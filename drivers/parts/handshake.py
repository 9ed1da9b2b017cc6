"""Getting a robot's attention, whatever state it was left in, and noticing when it is gone."""

import math
from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from transitions import Machine

from config.robot import SUBTYPE_UNITS, RobotSettings, WireUnits
from drivers.p2os.commands import FULL_STOP, GOODBYE, HANG_UP, SYNC, Command, encode
from drivers.p2os.configuration import (
    CONFIGURATION_TYPE,
    IDENTITY_TYPE,
    Configuration,
    Identity,
    decode_configuration,
    decode_identity,
)
from drivers.p2os.status import STATUS_PERIOD_S

_SILENT_ROBOT_S = 6.0
_LOST_AFTER_S = 1.0
_RETRY_S, _LONGEST_RETRY_S = 0.5, 4.0
_CONFIGURATION_ATTEMPTS = 3
_RESET_TYPES = (0xFE, 0xFF)


class Phase(Enum):
    SYNC0 = auto()
    SYNC1 = auto()
    SYNC2 = auto()
    OPENING = auto()
    CONFIGURING = auto()
    RUNNING = auto()
    LOST = auto()
    CLOSED = auto()


_TRANSITIONS: list[Any] = [
    ["echoed", [Phase.SYNC0, Phase.LOST], Phase.SYNC1],
    ["echoed", Phase.SYNC1, Phase.SYNC2],
    ["identified", "*", Phase.OPENING],
    ["streaming", Phase.OPENING, Phase.CONFIGURING],
    ["streaming", Phase.LOST, Phase.RUNNING],
    ["configured", Phase.CONFIGURING, Phase.RUNNING],
    ["fell_silent", Phase.RUNNING, Phase.LOST],
    ["restart", "*", Phase.SYNC0],
    ["close", "*", Phase.CLOSED],
]
# For each phase: what is sent until the robot answers, and how often before the handshake starts afresh.
# A lost robot is not hung up on, since that would reset its odometry.
_PROMPTS = {
    Phase.SYNC0: (FULL_STOP + SYNC[0], 1),
    Phase.SYNC1: (SYNC[1], 1),
    Phase.SYNC2: (SYNC[2], 1),
    Phase.OPENING: (encode(Command.OPEN, 1), 4),
    Phase.CONFIGURING: (encode(Command.CONFIG, 1), _CONFIGURATION_ATTEMPTS),
    Phase.LOST: (FULL_STOP + SYNC[0], math.inf),
}


class Handshake:
    phase: Phase
    trigger: Callable[[str], bool]

    def __init__(self, settings: RobotSettings) -> None:
        self.identity: Identity | None = None
        self.units: WireUnits | None = None
        self.configuration: Configuration | None = None
        self.sessions = 0  # completed handshakes: the robot's odometry starts afresh with each
        self.has_answered = False
        self.round_trip_s = 0.0
        self.fault: str | None = None
        self._settings = settings
        self._heard_s: float | None = None
        self._previous_cycle_s = self._now_s = 0.0
        self._prompted_s = -math.inf
        self._prompts = 0
        self._retry_s = _RETRY_S
        self._hang_up_first = self._say_goodbye = False
        Machine(
            self,
            states=Phase,
            transitions=_TRANSITIONS,
            initial=Phase.SYNC0,
            model_attribute="phase",
            auto_transitions=False,
            after_state_change=self._prompt_at_once,
        )

    def begin_cycle(self, now_s: float) -> None:
        self._previous_cycle_s, self._now_s = self._now_s, now_s
        if self._heard_s is None:
            self._heard_s = now_s

    def on_status(self) -> bool:
        """True if the packet belongs to this client's session."""
        phase = self.phase
        if phase is not Phase.RUNNING:
            self.has_answered = True
            if phase in (Phase.OPENING, Phase.LOST):
                self.trigger("streaming")
            elif phase is not Phase.CONFIGURING:
                if phase is Phase.SYNC0 and not self._hang_up_first:
                    self._restart()  # an earlier client left it open
                return False
        self._heard_s = self._now_s
        return True

    def on_reply(self, body: bytes) -> None:
        kind, phase = body[0], self.phase
        if body == b"\0" and phase in (Phase.SYNC0, Phase.LOST):
            self.has_answered = True
            self.trigger("echoed")
        elif body == b"\0" and phase is Phase.SYNC1:  # both tries got through: the link is slow, not lossy
            self._retry_s = min(2 * self._retry_s, _LONGEST_RETRY_S)
        elif body == b"\1" and phase is Phase.SYNC1:
            self.round_trip_s = self._round_trip_s()
            self.trigger("echoed")
        elif kind == IDENTITY_TYPE and (identity := decode_identity(body)):
            # The link itself begins each session with the maker's simulator.
            if phase is Phase.SYNC2 or (identity.is_makers_simulator and phase is not Phase.CLOSED):
                self.has_answered, self.round_trip_s = True, min(self.round_trip_s, self._round_trip_s())
                self._accept(identity)
        elif kind == CONFIGURATION_TYPE and (configuration := decode_configuration(body)):
            self.configuration = configuration
            if phase is Phase.CONFIGURING:
                self.trigger("configured")
        elif kind in _RESET_TYPES and phase is Phase.RUNNING:
            self._restart()

    def check_silence(self) -> None:
        assert self._heard_s is not None
        silence_s = self._now_s - self._heard_s
        if silence_s <= _LOST_AFTER_S or self.phase is Phase.CLOSED:
            return
        if self.phase is Phase.RUNNING:
            self.trigger("fell_silent")
        elif self.has_answered and silence_s > self._settings.link.reconnect_s:
            self.give_up(f"the robot has sent no status for {silence_s:.0f} s: check its power and the link")
        elif not self.has_answered and silence_s > _SILENT_ROBOT_S:
            self.give_up("the robot does not answer: check its power, the cable or radio, and the baud rate")

    def give_up(self, reason: str | None) -> None:
        if self.phase is not Phase.CLOSED:
            self.fault, self._say_goodbye = reason, True
            self.trigger("close")

    def transmit(self, now_s: float) -> bytes:
        """What to send while the robot is not running."""
        if self.phase is Phase.CLOSED:
            say_goodbye, self._say_goodbye = self._say_goodbye, False
            return GOODBYE if say_goodbye else b""
        if now_s - self._prompted_s < self._retry_s:
            return b""
        if self._prompts >= _PROMPTS[self.phase][1]:
            if self.phase is Phase.CONFIGURING:  # P2OS before 1.4 has no CONFIGpac
                self.trigger("configured")
                return b""
            self._restart()
        self._prompts += 1
        self._prompted_s = now_s
        if self.phase is Phase.SYNC0 and self._hang_up_first:
            return FULL_STOP + HANG_UP + SYNC[0]
        return _PROMPTS[self.phase][0]

    def _prompt_at_once(self) -> None:
        self._prompted_s, self._prompts = -math.inf, 0

    def _restart(self) -> None:
        """A robot that is past SYNC2 takes SYNC0 for a pulse, so from now on CLOSE goes before it."""
        self._hang_up_first = True
        self.trigger("restart")

    def _round_trip_s(self) -> float:
        # A source in lock step hands an echo over when its cycle ends, though it came at the very start.
        is_lock_step = abs(self._now_s - self._previous_cycle_s - STATUS_PERIOD_S) < 2e-6
        return max(0.0, (self._previous_cycle_s if is_lock_step else self._now_s) - self._prompted_s)

    def _accept(self, identity: Identity) -> None:
        self.identity = identity
        subtype, settings = identity.subtype.casefold(), self._settings
        described = settings.units if (settings.subtype or subtype).casefold() == subtype else None
        self.units = described or SUBTYPE_UNITS.get(subtype)
        if settings.units and not described:
            self.give_up(
                f"the robot is a '{identity.subtype}', but its settings describe a '{settings.subtype}': "
                "name this robot's .p file as `aria_params`"
            )
        elif self.units is None:
            self.give_up(
                f"unknown robot subtype '{identity.subtype}' (built in: {', '.join(SUBTYPE_UNITS)}): "
                "name its ARIA .p file as `aria_params` in the robot's settings file"
            )
        else:
            self.sessions += 1
            self._heard_s = self._now_s
            self.trigger("identified")
