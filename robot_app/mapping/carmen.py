"""CARMEN's text logs: `FLASER`, `RLASER`, `ROBOTLASER` and `RAWLASER` lines."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from config.errors import InputError
from config.geometry import Pose
from drivers.base import Scan
from drivers.ros2.scans import MOST_BEAMS
from drivers.state import ORIGIN
from robot_app.mapping.recording import MOST_SCANS, Recording, Sweep, refuse_over

# The first that a log has is used. Newer logs give each scan under several of these names.
LASERS = ("ROBOTLASER1", "FLASER", "RAWLASER1", "ROBOTLASER2", "RLASER", "RAWLASER2")
_REAR_LASERS = LASERS[3:]
LONGEST_LINE = 2**20
MOST_MB = 1000
_REACH_M = 80.0
_FARTHEST_MOUNT_M, _RIGID_M = 1.5, 0.02


class _Line(NamedTuple):
    time_s: float
    robot: Pose | None
    laser: Pose | None
    fan: tuple[float, float] | None  # the first bearing, and the step
    reach_m: float
    ranges_m: NDArray[np.float32]


def read_carmen(path: Path, name: str, laser: str | None) -> Recording:
    """`name` is the file's in messages. `laser` is one of LASERS, or None for the first that the log has."""
    refuse_over(name, path.stat().st_size / 2**20, MOST_MB, "MB of text")
    settings, found = _survey(path, name)
    if not found:
        raise InputError(
            f"{name}: it has no laser scans: it is no bag, no session log, and no UTF-8 text with CARMEN's "
            f"{', '.join(LASERS[:3])} lines"
        )
    if laser and laser.upper() not in found:
        raise InputError(f"{name}: it has no {laser} lines; its lasers are {', '.join(found)}")
    kind, notes = laser.upper() if laser else found[0], []
    if not laser and kind not in _REAR_LASERS and (rear := [each for each in found if each in _REAR_LASERS]):
        notes.append(f"It has several lasers, and {kind} was used. `--laser {rear[0]}` takes the rear one.")
    lines = list(_read_lines(path, name, kind, notes))
    if not lines:
        raise InputError(f"{name}: it is cut off before the end of its first scan")
    side = "rear" if kind in _REAR_LASERS else "front"
    mount, reach_m = _mounting(lines, settings, side), _no_return_m(lines)
    has_odometry = len({line.robot for line in lines}) > 1

    def sweeps() -> Iterator[Sweep]:
        for line in lines:
            ranges_m, own_reach_m = line.ranges_m.astype(float), min(line.reach_m, reach_m)
            ranges_m[ranges_m >= own_reach_m] = math.inf
            ranges_m[ranges_m <= 0] = math.nan
            fan = line.fan or _usual_fan(len(ranges_m), settings, side)
            scan = Scan(mount, _bearings(*fan, len(ranges_m)), ranges_m, own_reach_m)
            yield Sweep(line.time_s, line.robot if has_odometry else None, scan)

    return Recording(sweeps, notes)


def _numbered(path: Path, name: str) -> Iterator[tuple[int, str]]:
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
            if len(line) == LONGEST_LINE and line.strip("\0"):
                raise InputError(f"{name}:{number}: longer than a CARMEN log's limit of 1 MB a line")
            yield number, line


def _survey(path: Path, name: str) -> tuple[dict[str, float], list[str]]:
    """The numbers among the log's parameters, and the kinds of scan that it has."""
    settings, kinds = {}, Counter[str]()
    for _, line in _numbered(path, name):
        kind, *words = line.split(None, 3) or [""]
        if kind in LASERS:
            kinds[kind] += 1
            refuse_over(name, kinds[kind], MOST_SCANS, "scans")
        elif kind == "PARAM" and len(words) > 1:
            try:
                settings[words[0]] = _numbers(words[1:2])[0]
            except ValueError:
                continue
    return settings, [kind for kind in LASERS if kind in kinds]


def _read_lines(path: Path, name: str, kind: str, notes: list[str]) -> Iterator[_Line]:
    """Only the last line may be faulty, since that is how a recorder that is killed leaves it."""
    fault, odometry = None, None
    for number, line in _numbered(path, name):
        if not (words := line.rstrip("\0").split()) or words[0].startswith("#"):
            continue
        if fault:
            raise InputError(fault)
        try:
            if words[0] == "ODOM" and kind.startswith("RAW"):
                odometry = _pose(words[1:4])
            elif words[0] == kind:
                yield _parse(words, odometry)
        except (ValueError, IndexError) as error:
            cause = "it has too few values" if isinstance(error, IndexError) else str(error)[:120]
            fault = f"{name}:{number}: not a usable {words[0]} line: {cause}"
    if fault:
        notes.append("It is cut off in its last line, which was left out.")


def _parse(words: list[str], odometry: Pose | None) -> _Line:
    """Every line ends with its stamp, a host's name and the logger's time."""
    kind, fan, reach_m = words[0], None, _REACH_M
    is_old = kind in ("FLASER", "RLASER")
    first = 2 if is_old else 9
    if not 2 <= (count := int(words[first - 1])) <= MOST_BEAMS:
        raise ValueError(f"{count} beams are outside the limits of 2 to {MOST_BEAMS:,}")
    end = poses = first + count
    if not is_old:
        start_rad, _, step_rad, reach_m = _numbers(words[2:6])
        fan, poses = (start_rad, step_rad), end + 1 + max(int(words[end]), 0)  # past the remissions
    least, most = (9, 9) if is_old else (3, 3) if kind.startswith("RAW") else (9, 14)
    if not least <= len(words) - poses <= most:
        raise ValueError(f"with {count} ranges it should have {poses + most} words, and has {len(words)}")
    laser, robot = (
        (None, odometry) if least == 3 else (_pose(words[at : at + 3]) for at in (poses, poses + 3))
    )
    with np.errstate(over="ignore"):
        return _Line(
            _numbers(words[-3:-2])[0], robot, laser, fan, reach_m, np.array(words[first:end], np.float32)
        )


def _numbers(words: list[str]) -> list[float]:
    numbers = [float(word) for word in words]
    if not all(abs(number) < 1e12 for number in numbers):
        raise ValueError(f"{' '.join(words)} is not finite")
    return numbers


def _pose(words: list[str]) -> Pose:
    x, y, heading_rad = _numbers(words)
    return Pose(x, y, heading_rad)


def _mounting(lines: list[_Line], settings: dict[str, float], side: str) -> Pose:
    """Each line's two poses give it, unless they are the same, or a mapper has corrected one of them."""
    mounts = np.array(
        [line.robot.step_to(line.laser) for line in lines if line.robot and line.laser] or [ORIGIN]
    )
    spots, facings = mounts[:, 0] + 1j * mounts[:, 1], np.exp(1j * mounts[:, 2])
    spot, facing = (complex(np.median(each.real), np.median(each.imag)) for each in (spots, facings))
    is_rigid = np.quantile(np.abs(spots - spot) + np.abs(facings - facing), 0.9) < _RIGID_M
    if is_rigid and abs(spot) < _FARTHEST_MOUNT_M and abs(spot) + abs(facing - 1) > 1e-3:
        return Pose(spot.real, spot.imag, float(np.angle(facing)))
    ahead_m, left_m = np.clip(
        [settings.get(f"robot_{side}laser_{key}", 0.0) for key in ("offset", "side_offset")],
        -_FARTHEST_MOUNT_M,
        _FARTHEST_MOUNT_M,
    ).tolist()
    return Pose(
        ahead_m, left_m, settings.get(f"robot_{side}laser_angular_offset", math.pi * (side == "rear"))
    )


def _no_return_m(lines: list[_Line]) -> float:
    """A laser gives its greatest range for no return, and old logs do not say what that is."""
    ranges_m = np.concatenate([line.ranges_m for line in lines[:: len(lines) // 1000 + 1]])
    ranges_m = ranges_m[np.isfinite(ranges_m)]
    greatest_m = float(ranges_m.max(initial=0.0))
    is_code = greatest_m > 3 and np.count_nonzero(ranges_m == greatest_m) > 5 + len(ranges_m) / 500
    return greatest_m - 0.02 if is_code else _REACH_M


def _usual_fan(count: int, settings: dict[str, float], side: str) -> tuple[float, float]:
    """Half a turn, unless a parameter says otherwise. A SICK's last beam is often left out."""
    span = settings.get(f"laser_{side}_laser_fov", 0.0)
    span_rad = math.pi if span <= 0 else span if span <= math.tau else math.radians(span)
    return -span_rad / 2, span_rad / (count if count % 10 == 0 else count - 1)


@lru_cache(8)
def _bearings(first_rad: float, step_rad: float, count: int) -> NDArray[np.float64]:
    return first_rad + step_rad * np.arange(count, dtype=float)
