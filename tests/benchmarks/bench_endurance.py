"""Memory over eight simulated hours of driving, looking, planning and logging. It takes about ten minutes."""

import resource
import tempfile
from pathlib import Path

from config.mission_file import load_mission
from robot_app.session.operators.base import Operator
from robot_app.session.preparing import Additions
from robot_app.session.running import Session

HOURS = 8
ROUNDS = """
(define-rap (rounds)
  (repeat-while true)
  (method clean-and-tour
    (context (location lab ?x ?y) (location office ?other-x ?other-y))
    (task-net (sequence (collect-trash) (go-to ?x ?y) (go-to ?other-x ?other-y)))))
"""


class PeakMemory(Operator):
    hour = 1

    def observe(self, inputs, output):
        if inputs.senses.time_s >= 3600 * self.hour:
            peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"after {self.hour} h: peak {peak_mb:.0f} MB", flush=True)
            self.hour += 1


def main():
    mission, simulation = load_mission(None, ["battery_drain=0", "realism=0"], "(rounds)")
    mission = mission.model_copy(update={"time_limit_s": HOURS * 3600.0})
    with tempfile.TemporaryDirectory() as name:
        raps = Path(name, "rounds.rap")
        raps.write_text(ROUNDS)
        session = Session(mission, 1, Additions([raps]))
        report = session.simulate(simulation, Path(name, "rounds.mcap"), [PeakMemory()])
    print({key: report[key] for key in ("outcome", "reason", "collisions", "distractors_moved", "cycle_ms")})


if __name__ == "__main__":
    main()
