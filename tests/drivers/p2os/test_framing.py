import random
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from drivers.p2os.commands import decode_argument, encode
from drivers.p2os.configuration import decode_configuration, decode_identity
from drivers.p2os.framing import HEADER, PacketDecoder, frame
from drivers.p2os.status import decode_status
from drivers.sim.serving.line import LineNoise
from tests.drivers.rig import Rig

bodies = st.binary(min_size=1, max_size=198)
noise = st.lists(st.one_of(st.binary(max_size=8), st.sampled_from([HEADER, b"\xfa", b"\xff", b"\3"]))).map(
    b"".join
)


def feed_in_pieces(decoder, stream, cuts):
    edges = [0, *sorted(cut % (len(stream) + 1) for cut in cuts), len(stream)]
    return [body for start, end in pairwise(edges) for body in decoder.feed(stream[start:end])]


@given(st.lists(bodies, max_size=6), st.lists(st.integers(0)))
def test_packets_come_out_whole_however_the_stream_is_cut(sent, cuts):
    decoder = PacketDecoder()
    assert feed_in_pieces(decoder, b"".join(map(frame, sent)), cuts) == sent
    assert decoder.discarded_bytes == 0


@given(noise, st.lists(st.integers(0)))
def test_arbitrary_bytes_in_arbitrary_pieces_neither_raise_nor_delay_the_next_packet(junk, cuts):
    decoder = PacketDecoder()
    assert all(frame(body) in junk for body in feed_in_pieces(decoder, junk, cuts))
    assert decoder.feed(frame(b"next"))[-1] == b"next"


@given(bodies)
def test_any_body_decodes_or_is_refused(body):
    for decode in (decode_status, decode_identity, decode_configuration, decode_argument):
        decode(body)
    assert len(body) >= 20 or decode_status(body) is None


@given(st.integers(0, 255), st.one_of(st.none(), st.integers(-65535, 65535), st.binary(max_size=190)))
def test_a_command_keeps_its_argument(command, argument):
    (body,) = PacketDecoder().feed(encode(command, argument))
    assert (body[0], decode_argument(body)) == (command, argument)


def test_a_stray_header_byte_does_not_cost_the_next_packet():
    """ARIA loses it, since it does not rescan."""
    assert PacketDecoder().feed(b"\xfa" + frame(b"good")) == [b"good"]


def test_a_damaged_count_does_not_hold_up_the_packets_behind_it():
    assert PacketDecoder().feed(HEADER + b"\xc8bad" + frame(b"good")) == [b"good"]


def test_a_packet_inside_a_packet_is_only_data():
    assert PacketDecoder().feed(frame(b"*" + frame(b"inner"))) == [b"*" + frame(b"inner")]


def test_any_one_flipped_bit_drops_its_packet_alone():
    packet = Rig().connect().run(1).idle(0.1)
    for bit in range(8 * len(packet)):
        damaged = (int.from_bytes(packet) ^ 1 << bit).to_bytes(len(packet))
        assert PacketDecoder().feed(frame(b"before") + damaged + frame(b"after")) == [b"before", b"after"]


def test_one_per_cent_of_damaged_bytes_costs_only_the_packets_that_were_hit():
    rig, damage, rng = Rig().connect().run(1), LineNoise(0.01, seed=1), random.Random(1)
    packets = []
    rig.downlink = lambda data: packets.append(data) or data
    rig.run(200, drive=(0.3, 0.1))
    arrived = [damage(packet) for packet in packets]
    unhit = [packet[3:-2] for packet, after in zip(packets, arrived, strict=True) if packet in after]
    assert 0.55 < len(unhit) / len(packets) < 0.75
    decoded = feed_in_pieces(PacketDecoder(), b"".join(arrived), [rng.randrange(10**6) for _ in range(5000)])
    assert [body for body in decoded if body in set(unhit)] == unhit
    assert len(decoded) - len(unhit) <= 2  # a 16-bit sum lets the odd one through
