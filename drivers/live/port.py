"""Opening a serial port or a TCP connection, and finding the robot at its other end."""

import errno
import socket
import time
from urllib.parse import urlsplit

import serial

from config.errors import InputError
from config.robot import RobotSettings
from drivers.live.tcp import LARGEST_READ, TcpPort
from drivers.p2os.commands import FULL_STOP, HANG_UP, SYNC
from drivers.p2os.configuration import encode_identity
from drivers.p2os.framing import PacketDecoder
from drivers.p2os.status import STATUS_TYPES
from drivers.parts.handshake import Handshake

DEFAULT_TCP_PORT = 8101
SEARCH_BAUDS = (9600, 38400, 19200, 115200, 57600)
READ_TIMEOUT_S = 0.05
_WRITE_TIMEOUT_S = 0.2
_TCP_PATIENCE_S, _FIRST_BAUD_PATIENCE_S, _OTHER_BAUD_PATIENCE_S, _ANSWERING_PATIENCE_S = 4.0, 1.6, 0.8, 8.0
_LISTEN_S, _GREETING_PATIENCE_S = 0.4, 2.0
_CAUSES = {
    errno.ENOENT: "there is no such serial port: plug the adapter in, and look for /dev/ttyUSB0 or its like",
    errno.EACCES: "permission denied: join the port's group (usually dialout), and log in again",
    errno.EAGAIN: "another program is using this port",
    errno.EBUSY: "another program is using this port",
    errno.ENOTTY: "this is not a serial port",
    errno.EISDIR: "this is not a serial port",
    errno.ECONNREFUSED: "connection refused: start the serial bridge or `sim serve`, and check the port",
}


def is_tcp(address: str) -> bool:
    return address.startswith("tcp://")


def open_port(address: str, baud: int, first: bytes = FULL_STOP) -> serial.SerialBase:
    """Opens the port and sends a stop first, since any packet resumes a motion that the firmware halted."""
    try:
        port = (TcpPort if is_tcp(address) else serial.Serial)(
            _pyserial_url(address),
            baud,
            timeout=READ_TIMEOUT_S,
            write_timeout=_WRITE_TIMEOUT_S,
            exclusive=True,
        )
        port.write(first)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: {_likely_cause(error)}") from None
    return port


def read_available(port: serial.SerialBase) -> bytes:
    """Waits briefly for a first byte."""
    data = port.read(1)
    while data and len(data) < LARGEST_READ and (waiting := port.in_waiting):  # type: ignore[attr-defined]
        data += port.read(waiting)
    return data


def find_robot(address: str, baud: int | None, settings: RobotSettings) -> serial.SerialBase:
    """Returns a port on which a known robot answers, at its baud rate, with the robot left closed.

    The maker's simulator ends its connection on CLOSE and may take no other, so it is left in its session.
    """
    bauds = list(dict.fromkeys((baud or SEARCH_BAUDS[0], *SEARCH_BAUDS)))
    attempts = [(rate, _OTHER_BAUD_PATIENCE_S) for rate in bauds]
    attempts[0] = bauds[0], _FIRST_BAUD_PATIENCE_S
    port = open_port(address, bauds[0], b"" if is_tcp(address) else FULL_STOP)
    try:
        heard_something, wait_s = False, _greet(port) if is_tcp(address) else 0.0
        for rate, patience_s in [(bauds[0], _TCP_PATIENCE_S)] if is_tcp(address) else attempts:
            port.baudrate = rate
            handshake, heard = _shake_hands(port, settings, patience_s, wait_s)
            heard_something |= heard
            if handshake.identity:
                if (
                    handshake.identity.is_makers_simulator
                    and isinstance(port, TcpPort)
                    and not handshake.fault
                ):
                    port.introduction = encode_identity(handshake.identity)
                    return port
                port.write(FULL_STOP + HANG_UP)
                if handshake.fault:
                    raise InputError(f"{address}: {handshake.fault}")
                return port
            if handshake.has_answered:
                break  # the rate is right, so others will do no better
        raise InputError(f"{address}: {_why_no_answer(address, bauds, heard_something)}")
    except BaseException as error:
        port.close()
        if isinstance(error, OSError):
            raise InputError(f"{address}: the link closed at once: is another client connected?") from None
        raise


def _greet(port: serial.SerialBase) -> float:
    """Sends the first packets over TCP, and returns how long to wait for their answer before sending more.

    The maker's simulator never reports if a stop comes before the handshake. A robot that can resume a motion
    is open, and so is heard at once. Should its reports be lost, it reads the handshake as PULSE, OPEN and
    CLOSE, which stop it too.
    """
    deadline_s = time.monotonic() + _LISTEN_S
    while time.monotonic() < deadline_s:
        if read_available(port):
            port.write(FULL_STOP)
            return 0.0
    port.write(b"".join(SYNC) + FULL_STOP)
    return _GREETING_PATIENCE_S


def _shake_hands(
    port: serial.SerialBase, settings: RobotSettings, patience_s: float, wait_s: float
) -> tuple[Handshake, bool]:
    """Returns how far the handshake got, and whether any bytes came at all."""
    handshake, decoder, heard = Handshake(settings), PacketDecoder(), False
    started_s = time.monotonic()
    while handshake.identity is None:
        now_s = time.monotonic() - started_s
        if now_s > (_ANSWERING_PATIENCE_S if handshake.has_answered else patience_s):
            break
        handshake.begin_cycle(now_s)
        if now_s >= wait_s:
            port.write(handshake.transmit(now_s))
        data = read_available(port)
        heard |= bool(data)
        for body in decoder.feed(data):
            if body[0] in STATUS_TYPES:
                handshake.on_status()
            else:
                handshake.on_reply(body)
    return handshake, heard


def _pyserial_url(address: str) -> str:
    if "://" not in address:
        return address
    parts = urlsplit(address)
    if not (is_tcp(address) and parts.hostname):
        raise ValueError("expected a serial port such as /dev/ttyUSB0, or tcp://HOST:PORT")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return f"socket://{host}:{DEFAULT_TCP_PORT if parts.port is None else parts.port}"


def _likely_cause(error: BaseException) -> str:
    cause = error.__context__ or error  # pyserial wraps what the system said
    if isinstance(cause, socket.gaierror):
        return "there is no host of that name"
    if isinstance(cause, TimeoutError):
        return "the host does not answer: check its power, the network and the address"
    return _CAUSES.get(cause.args[0] if cause.args else 0) or getattr(cause, "strerror", None) or str(cause)


def _why_no_answer(address: str, bauds: list[int], heard_something: bool) -> str:
    if is_tcp(address):
        where, remedy = "", "that the bridge's baud rate is the robot's"
    else:
        where = f" at {', '.join(map(str, bauds))} baud"
        remedy = "that the cable is in the HOST port, or that the radio modems are paired"
    if heard_something:
        return f"bytes arrive, but no Pioneer answers{where}: check that this is the robot, and {remedy}"
    return f"the robot is silent{where}: check that it is switched on, and {remedy}; then press RESET"
