"""Our own session logs, whichever robot they are of."""

from collections.abc import Iterator
from pathlib import Path

from config.errors import InputError
from config.geometry import Pose
from robot_app.mapping.recording import CUT_OFF, Recording, Sweep, refuse_over
from robot_app.session.log.reader import LogReader

MOST_HOURS = 24


def read_own_log(path: Path, name: str, laser: str | None) -> Recording:
    """The map is made in the mission's frame, with the robot starting at its home."""
    if laser:
        raise InputError(f"--laser: {name} is a session log, which has one laser at most")
    with LogReader(path) as log:
        home = Pose(*log.convert(log.preamble.mission.get("home"), tuple[float, float, float]))
        notes = [CUT_OFF] * log.truncated
        refuse_over(name, log.end_s() / 3600, MOST_HOURS, "hours")

    def sweeps() -> Iterator[Sweep]:
        with LogReader(path) as log:
            for cycle in log.cycles():
                if (scan := log.scan(cycle)) and (seen := log.telemetry(cycle)) and seen.odometry:
                    odometry = Pose(*seen.odometry)
                    yield Sweep(
                        cycle.input.time_s,
                        odometry,
                        scan._replace(fired_from=odometry.step_to(scan.fired_from)),
                    )

    return Recording(sweeps, notes, odometry_frame=home)
