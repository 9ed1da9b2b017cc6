import mmap
import random
import struct
import tracemalloc
from pathlib import Path

import pytest
import zstandard
from mcap.reader import make_reader
from mcap.writer import Writer
from mcap_protobuf.decoder import DecoderFactory

from config.errors import InputError
from drivers.source import Frame, Senses
from robot_app.control.cycle import CycleInput
from robot_app.session.log import format as fmt
from robot_app.session.log import records
from robot_app.session.log.reader import LogReader
from robot_app.session.log.writer import LogWriter
from tests.robot_app.session.scripted import MISSION, RAP, At, picture, record, shipped_library

RESIDENT = Path("/proc/self/statm")


def read_all(path):
    with LogReader(path) as reader:
        reader.verify()
        return list(reader.cycles()), reader.truncated


def first_chunk(log):
    with LogReader(log) as reader:
        return reader.chunks[0]


def test_a_log_holds_its_whole_setup_and_its_report(log):
    with LogReader(log) as reader:
        assert reader.preamble.format_version == fmt.FORMAT_VERSION
        assert reader.preamble.mission == MISSION.model_dump(mode="json")
        assert reader.preamble.rap_sources == (("rules/fetch.rap", RAP),)
        assert {"numpy", "numba", "python", "platform"} <= reader.preamble.versions.keys()
        assert reader.models == shipped_library()[1]
        assert reader.closing.report["outcome"] == "completed"


def test_other_tools_read_frames_and_poses_in_foxgloves_schemas(log):
    with log.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        schema, _, _, image = next(reader.iter_decoded_messages(topics=["/camera"]))
        assert (schema.name, image.format, image.data) == ("foxglove.CompressedImage", "jpeg", picture(0))
        schema, _, _, pose = list(reader.iter_decoded_messages(topics=["/pose"]))[39]
        assert schema.name == "foxglove.PoseInFrame"
        assert pose.pose.position.x == pytest.approx(2.0)


def test_the_file_is_never_more_than_a_second_behind(tmp_path):
    path, behind = tmp_path / "a.mcap", []
    checks = {n: lambda n=n: behind.append(n - len(read_all(path)[0])) for n in range(35)}
    record(path, [At(checks)], cycles=35)
    assert len(behind) == 35 and max(behind) < 10


def test_a_cut_at_any_byte_keeps_every_whole_second_before_it(log, tmp_path):
    data, (whole, _) = log.read_bytes(), read_all(log)
    with LogReader(log) as reader:
        ends = [chunk.offset + chunk.length for chunk in reader.chunks]
    near_edges = [end + step for end in ends[:2] for step in range(-2, 12)]
    anywhere = random.Random(0).sample(range(100, len(data)), 20)
    in_cycles = random.Random(0).sample(range(ends[0], len(data)), 100)
    for size in [*near_edges, *anywhere, *in_cycles, *range(len(data) - 40, len(data))]:
        (tmp_path / "cut.mcap").write_bytes(data[:size])
        cycles, truncated = read_all(tmp_path / "cut.mcap")
        assert truncated and cycles == whole[: 10 * sum(end <= size for end in ends)], size


def test_zeros_left_by_a_power_cut_count_as_truncation(log, tmp_path):
    chunk = first_chunk(log)
    (tmp_path / "cut.mcap").write_bytes(log.read_bytes()[: chunk.offset + chunk.length] + bytes(4096))
    cycles, truncated = read_all(tmp_path / "cut.mcap")
    assert (len(cycles), truncated) == (10, True)


def test_a_changed_byte_anywhere_is_refused_by_name(log, tmp_path):
    data, rng = log.read_bytes(), random.Random(0)
    in_cycles = rng.sample(range(first_chunk(log).offset, len(data)), 150)
    for position in [*range(60), *rng.sample(range(len(data)), 10), *in_cycles, *range(-28, 0)]:
        damaged = bytearray(data)
        damaged[position] ^= 1 << rng.randrange(8)
        (tmp_path / "bad.mcap").write_bytes(damaged)
        with pytest.raises(InputError, match=r"bad\.mcap: (the log is corrupt|not a session log)"):
            read_all(tmp_path / "bad.mcap")


def test_damage_is_found_in_a_truncated_log_too(log, tmp_path):
    damaged = bytearray(log.read_bytes()[:-500])
    damaged[first_chunk(log).offset + 300] ^= 0xFF
    (tmp_path / "bad.mcap").write_bytes(damaged)
    with pytest.raises(InputError, match="corrupt at byte"):
        read_all(tmp_path / "bad.mcap")


@pytest.mark.parametrize("content", [b"", b"map: office.map\n", b"\x89MCAP0\r\n"])
def test_a_file_that_is_no_log_is_refused(tmp_path, content):
    (tmp_path / "a.mcap").write_bytes(content)
    with pytest.raises(InputError, match="not a session log"):
        LogReader(tmp_path / "a.mcap")


def test_another_programs_mcap_file_is_refused(tmp_path):
    writer = Writer(str(tmp_path / "ros.mcap"))
    writer.start(profile="ros2")
    writer.finish()
    with pytest.raises(InputError, match="did not write"):
        LogReader(tmp_path / "ros.mcap")


def test_a_record_past_the_limit_is_refused_unread(log, tmp_path):
    start = log.read_bytes()[: first_chunk(log).offset - 9]
    (tmp_path / "big.mcap").write_bytes(start + struct.pack("<BQ", 6, 2**40))
    with pytest.raises(InputError, match="past the limit"):
        LogReader(tmp_path / "big.mcap")


def test_a_chunk_that_unpacks_past_the_limit_is_refused(log, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_BYTES", 2**22)
    packed = zstandard.compress(bytes(2**23))
    chunk = struct.pack("<QQQII4sQ", 0, 0, 10, 0, 4, b"zstd", len(packed)) + packed
    start = log.read_bytes()[: first_chunk(log).offset - 9]
    (tmp_path / "big.mcap").write_bytes(start + struct.pack("<BQ", 6, len(chunk)) + chunk)
    with pytest.raises(InputError, match="past the limit"):
        read_all(tmp_path / "big.mcap")


def test_an_earlier_log_is_never_overwritten(log):
    before = log.read_bytes()
    with pytest.raises(InputError, match="already exists"):
        record(log)
    assert log.read_bytes() == before


@pytest.mark.skipif(not RESIDENT.exists(), reason="needs Linux's account of resident memory")
def test_the_writer_does_not_hold_on_to_frames(tmp_path):
    def resident_mb():
        return int(RESIDENT.read_text().split()[1]) * mmap.PAGESIZE / 1e6

    writer = LogWriter(tmp_path / "long.mcap", fmt.Preamble(format_version=1, mission={}), b"")
    before_mb = resident_mb()
    for cycle in range(2000):
        senses = Senses(cycle / 5, b"", Frame(cycle / 5, bytes(50_000)))
        writer.write(CycleInput(senses), fmt.Output(), None)
    growth_mb = resident_mb() - before_mb
    writer.close(fmt.Closing({}, ""))
    assert growth_mb < 30  # the frames come to 100


def test_the_index_lists_every_chunk_for_under_a_kilobyte_of_memory_each(tmp_path):
    writer = LogWriter(tmp_path / "long.mcap", fmt.Preamble(format_version=1, mission={}), b"")
    tracemalloc.start()
    for second in range(1000):
        writer.write(CycleInput(Senses(second, b"", None)), fmt.Output(), None)
        writer.flush()
    held_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    writer.close(fmt.Closing({}, ""))
    with writer.path.open("rb") as file:
        assert len(make_reader(file).get_summary().chunk_indexes) == 1000
    assert held_bytes < 1_000_000
