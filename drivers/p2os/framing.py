"""Packets on the wire: `FA FB`, a count, the body and a checksum."""

from functools import lru_cache

HEADER = b"\xfa\xfb"
BITS_PER_BYTE = 10  # 8N1
BAUD_BY_CODE = (9600, 19200, 38400, 57600, 115200)


@lru_cache(maxsize=256)  # most packets repeat, and a simulated link sums each one twice
def checksum(body: bytes) -> bytes:
    """The sum of big-endian words, with a leftover byte XORed in."""
    paired = len(body) & ~1
    total = (sum(body[:paired:2]) << 8) + sum(body[1:paired:2])
    if paired < len(body):
        total ^= body[-1]
    return (total & 0xFFFF).to_bytes(2)


def frame(body: bytes) -> bytes:
    return b"%b%c%b%b" % (HEADER, len(body) + 2, body, checksum(body))


class PacketDecoder:
    """Finds packets in a stream that arrives in any pieces. Damage costs only the packets that it hits."""

    def __init__(self) -> None:
        self.discarded_bytes = 0
        self._pending = b""

    def feed(self, data: bytes) -> list[bytes]:
        """The bodies of the packets that `data` completes."""
        stream = self._pending + data
        bodies = []
        unfinished = None
        accepted_bytes = accepted_end = 0
        start = stream.find(HEADER)
        while start >= 0:
            end = start + 3 + (stream[start + 2] if start + 2 < len(stream) else 0)
            if end > len(stream):
                # Its count may be damaged, so look past it: waiting could hold up half a second of packets.
                unfinished = start if unfinished is None else unfinished
            elif end - start > 5 and checksum(body := stream[start + 3 : end - 2]) == stream[end - 2 : end]:
                bodies.append(body)
                accepted_bytes += end - start
                accepted_end, unfinished = end, None
                start = stream.find(HEADER, end)
                continue
            start = stream.find(HEADER, start + 1)
        if unfinished is None:
            ends_in_half_a_header = accepted_end < len(stream) and stream[-1] == HEADER[0]
            unfinished = len(stream) - ends_in_half_a_header
        self._pending = stream[unfinished:]
        self.discarded_bytes += unfinished - accepted_bytes
        return bodies
