"""An open line to the robot that mends itself, and stops the robot if its user stops calling."""

import os
import threading
import time
from contextlib import suppress

import serial

from config.errors import InputError
from drivers.live.port import open_port, read_available
from drivers.live.tcp import TcpPort
from drivers.live.watchdog import Watchdog
from drivers.p2os.commands import FULL_STOP, GOODBYE, SYNC, Command, encode
from drivers.p2os.framing import PacketDecoder
from drivers.p2os.status import STATUS_PERIOD_S, STATUS_TYPES, decode_status

HUNG_AFTER_S = 0.25
_STOPS = 3  # in case the line damages one
_JITTER_S = 0.02
_SYNC_TYPES = (0, 1, 2)
_REOPEN_INTERVAL_S = 0.5
_DEAD_AFTER_S = 4.0  # a TCP peer that lost power never says so
_LONGEST_BRAKING_S = 1.0
_LARGEST_BACKLOG = 16384  # with a laser, a second and a half
_BRAKE = encode(Command.E_STOP) + FULL_STOP


class Link:
    """It sends nothing of its own but stops: the robot moves only while `exchange` is being called."""

    def __init__(self, address: str, port: serial.SerialBase) -> None:
        self.address, self.baud = address, port.baudrate
        self.is_robot_moving = False
        self._port: serial.SerialBase | None = None
        self._watchdog: Watchdog | None = None
        self._port_lock, self._inbox_lock = threading.RLock(), threading.Lock()
        self._inbox = port.introduction if isinstance(port, TcpPort) else b""
        # The maker's simulator begins a session on SYNC2 alone, which to an open robot means CLOSE.
        self._first_packets = SYNC[2] + FULL_STOP if self._inbox else FULL_STOP
        self._has_news, self._is_closed = threading.Event(), threading.Event()
        self._returned_s: float | None = None
        self._patience_s = STATUS_PERIOD_S
        self._unanswered_since_s: float | None = None
        self._stops_left = 0
        self._adopt(port)
        self._listener = threading.Thread(target=self._listen, name="robot link", daemon=True)
        self._listener.start()

    def exchange(self, outgoing: bytes) -> bytes:
        """Sends, then waits for a status packet or a handshake's echo, or for about 100 ms without one."""
        now_s = time.monotonic()
        since_s = now_s if self._returned_s is None else self._returned_s
        with self._port_lock:
            self._stops_left = 0
            if now_s - since_s > HUNG_AFTER_S:
                outgoing = FULL_STOP  # it was worked out for a moment that is long past
            self._write(outgoing)
        had_news = self._has_news.wait(since_s + self._patience_s - time.monotonic())
        self._patience_s = STATUS_PERIOD_S + _JITTER_S * had_news
        with self._inbox_lock:
            data, self._inbox = self._inbox, b""
            self._has_news.clear()
        with self._port_lock:
            self._returned_s, self._stops_left = time.monotonic(), _STOPS
            if self._watchdog:
                self._watchdog.beat()
        return data

    def close(self) -> None:
        if self._is_closed.is_set():
            return
        try:
            self._write(_BRAKE)
            # Disabled motors coast, so let them finish braking first.
            deadline_s = time.monotonic() + _LONGEST_BRAKING_S
            while self.is_robot_moving and time.monotonic() < deadline_s:
                time.sleep(STATUS_PERIOD_S)
                self._write(_BRAKE)
        finally:
            self._write(GOODBYE)
            self._stops_left = 0
            time.sleep(STATUS_PERIOD_S)  # closing at once can discard what is still on its way
            self._is_closed.set()
            self._listener.join(_REOPEN_INTERVAL_S)
            self._drop_port()

    def _write(self, data: bytes) -> None:
        with self._port_lock:
            if data and self._port:
                self._unanswered_since_s = self._unanswered_since_s or time.monotonic()
                with suppress(OSError):  # the listener meets the same fault, and reopens the port
                    self._port.write(data)

    def _listen(self) -> None:
        decoder = PacketDecoder()
        while not self._is_closed.is_set():
            if (port := self._port) is None:
                self._reopen()
                continue
            try:
                data = read_available(port)
            except OSError:
                self._drop_port()
                continue
            if data:
                self._deliver(data, decoder.feed(data))
            elif self._unanswered_since_s and time.monotonic() - self._unanswered_since_s > _DEAD_AFTER_S:
                self._drop_port()
            self._stop_if_hung()

    def _deliver(self, data: bytes, bodies: list[bytes]) -> None:
        self._unanswered_since_s = None
        with self._inbox_lock:
            self._inbox = (self._inbox + data)[-_LARGEST_BACKLOG:]
            for body in bodies:
                if body[0] in STATUS_TYPES and (status := decode_status(body)):
                    self.is_robot_moving = bool(status.left_speed or status.right_speed)
                if body[0] in STATUS_TYPES or body[0] in _SYNC_TYPES:
                    self._has_news.set()

    def _stop_if_hung(self) -> None:
        with self._port_lock:
            if self._stops_left and self._returned_s and time.monotonic() - self._returned_s > HUNG_AFTER_S:
                self._stops_left -= 1
                self._write(FULL_STOP)

    def _reopen(self) -> None:
        try:
            self._adopt(open_port(self.address, self.baud, self._first_packets))
        except InputError:
            self._is_closed.wait(_REOPEN_INTERVAL_S)
        if self._is_closed.is_set():
            self._drop_port()

    def _adopt(self, port: serial.SerialBase) -> None:
        watchdog = Watchdog.on_port(port.fileno(), FULL_STOP) if os.name == "posix" else None
        with self._port_lock:
            self._port, self._watchdog, self._unanswered_since_s = port, watchdog, None

    def _drop_port(self) -> None:
        with self._port_lock:
            port, watchdog = self._port, self._watchdog
            self._port = self._watchdog = None
        if watchdog:
            watchdog.dismiss()
        if port:
            with suppress(OSError):
                port.close()
