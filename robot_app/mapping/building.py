"""`map build`: from a recording to a map and a trajectory."""

import math
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from config.errors import InputError
from config.geometry import Pose
from config.maps import refuse_too_large
from drivers.state import ORIGIN
from robot_app.mapping.mounting import estimate_mounting
from robot_app.mapping.opening import open_recording
from robot_app.mapping.recording import Recording
from robot_app.mapping.writing import first_mission, prepare_folder, write_map
from skills.estimation.mapping.evidence import Beams, Evidence, Occupancy, beams_of, occupancy_along
from skills.estimation.mapping.keyframes import Keyframes
from skills.estimation.mapping.slam import Slam
from skills.grids.cells import CELL_M

LONGEST_STEP_M = 5.0  # between two scans; a longer one is odometry that was reset


class Built(NamedTuple):
    occupancy: Occupancy
    trajectory: list[tuple[float, Pose]]
    loops: int


def build_from_file(path: Path, out: Path, laser: str | None, mount: Pose | None) -> list[str]:
    """Writes the files, and returns what there is to say. `mount` overrides the recording's."""
    with open_recording(path, laser) as recording:
        prepare_folder(out, [path])
        if mount is None and not recording.is_mounting_known:
            mount = _guess_mounting(recording)
        occupancy, trajectory, loops = build(recording, str(path), mount)
    written = write_map(out, occupancy, trajectory, first_mission(trajectory[0][1]))
    return [*recording.notes, f"Placed {len(trajectory):,} scans, and closed {loops:,} loops.", written]


def build(recording: Recording, name: str, mount: Pose | None = None) -> Built:
    sweeps = recording.sweeps()
    if (first := next(sweeps, None)) is None:
        raise InputError(f"{name}: it has no laser scans")
    slam, last, fixes = Slam(recording.odometry_frame.compose(first.odometry or ORIGIN)), first.odometry, []
    for time_s, odometry, scan in chain([first], sweeps):
        moved = last and odometry and last.step_to(odometry)
        scan, last = scan._replace(fired_from=mount or scan.fired_from), odometry
        if moved and math.hypot(*moved[:2]) < LONGEST_STEP_M:
            fixes.append((time_s, slam.add(moved, scan)))
        else:
            fixes.append((time_s, slam.add(ORIGIN, scan, is_measured=False)))
    if last is None:
        recording.notes.append("It has no odometry, so the robot was followed by its scans alone.")
    slam.finish()
    occupancy = _draw(slam.keyframes, name)
    if not occupancy.solid.any():
        raise InputError(f"{name}: its scans have no usable returns, so they show no walls")
    return Built(occupancy, [(time_s, slam.pose_of(fix)) for time_s, fix in fixes], slam.loops.closed)


def _guess_mounting(recording: Recording) -> Pose:
    mount = estimate_mounting(recording.sweeps())
    taken = "It was taken to be at the robot's centre, facing ahead"
    if mount:
        taken = f"By its motion it is at {mount.x:.2f} {mount.y:.2f} {math.degrees(mount.heading_rad):.1f}"
    recording.notes.append(
        f"It does not say where the laser is. {taken}; `--laser-at X Y DEGREES` sets that."
    )
    return mount or ORIGIN


def _draw(keyframes: Keyframes, name: str) -> Occupancy:
    way = keyframes.graph.poses[:, :2]

    def placed_beams() -> Iterator[Beams]:
        return (beams_of(scan).placed(keyframes.graph[index]) for index, scan in enumerate(keyframes.scans))

    low, high = way.min(axis=0), way.max(axis=0)
    for beams in placed_beams():
        ends = np.vstack([low, high, *(each[:, 2:] for each in beams)])
        low, high = ends.min(axis=0), ends.max(axis=0)
    refuse_too_large(name, *(high - low))
    origin = (np.floor(low / CELL_M) - 9.5) * CELL_M
    evidence = Evidence(
        ((high - origin) / CELL_M + 10).astype(int)[::-1], (float(origin[0]), float(origin[1]))
    )
    for beams in placed_beams():
        evidence.add(beams)
    return occupancy_along(way, evidence.solid(), evidence.passes[0] > 0, evidence.passes[1:])
