"""A robot behind a TCP port: a serial bridge, `sim serve`, or the maker's simulator."""

import socket

from serial.urlhandler import protocol_socket

LARGEST_READ = 4096


class TcpPort(protocol_socket.Serial):
    _socket: socket.socket
    # The reply to SYNC2 of a simulator that was left in its session, which the client has yet to hear.
    introduction = b""

    def open(self) -> None:
        super().open()
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    @property
    def in_waiting(self) -> int:
        """pyserial's says only 0 or 1, which would have a scan read byte by byte."""
        try:
            return len(self._socket.recv(LARGEST_READ, socket.MSG_PEEK))
        except BlockingIOError:
            return 0
