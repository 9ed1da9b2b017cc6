"""Usual and large inputs for the benchmarks. `python -m tests.benchmarks.inputs DIR` writes them all."""

import json
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import cv2

from config.mission_file import load_mission
from drivers.sim.studio import Placement, shoot
from drivers.source import Frame, Senses
from models.library import Library
from robot_app.control.cycle import CycleInput, Telemetry
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import LogReader
from robot_app.session.log.writer import LogWriter
from robot_app.session.preparing import Additions
from robot_app.session.running import Session

PHOTO_SIZE = (4000, 3000)


def run_shipped_mission(log, *operators):
    mission, simulation = load_mission(None, ["realism=0"])
    return Session(mission, 1, Additions()).simulate(simulation, log, operators)


def stretch_to_an_hour(log, path):
    with LogReader(log) as reader:
        writer, length_s = LogWriter(path, reader.preamble, reader.models), reader.end_s()
        for lap in count():
            for cycle in reader.cycles():
                time_s = lap * length_s + cycle.input.time_s
                if time_s > 3600:
                    writer.close(fmt.Closing({}))
                    return
                jpeg, seen = reader.jpeg(cycle), reader.telemetry(cycle)
                inputs = CycleInput(Senses(time_s, cycle.input.data, jpeg and Frame(time_s, jpeg)))
                telemetry = Telemetry(*(getattr(seen, field, None) for field in Telemetry._fields))
                writer.write(inputs, reader.output(cycle), telemetry, seen.truth)


def write_raps(folder):
    rap = "(define-rap (errand-{0}) (method go (context (location ? ?x ?y)) (task-net (go-to ?x ?y))))\n"
    for size in (100, 1000):
        (folder / f"{size}.rap").write_text("".join(rap.format(number) for number in range(size)))


def write_hall(folder):
    edge = ["0 0 100000 0", "100000 0 100000 100000", "100000 100000 0 100000", "0 100000 0 0"]
    walls = [f"{x} {y} {x} {y + 7000}" for x in range(5000, 99000, 5000) for y in range(1000, 99000, 10000)]
    (folder / "hall.map").write_text("\n".join(["2D-Map", "LINES", *edge, *walls]) + "\n")
    zones = "zones: {bin: {area: [1, 5, 2.2, 6.2], takes: [paper]}}"
    (folder / "hall.yaml").write_text(f"map: hall.map\nhome: [2, 2, 0]\n{zones}\n")


def write_photographs(folder):
    """Ten simulated frames of a can, enlarged, and COCO files that list each once and ten times."""
    (folder / "photos").mkdir()
    boxes = []
    for number in range(10):
        still = shoot(number, [Placement("pepsican", 0.7 + number / 10)])
        cv2.imwrite(folder / f"photos/{number}.jpg", cv2.resize(still.image, PHOTO_SIZE))
        boxes.append([float(value) * PHOTO_SIZE[0] / still.image.shape[1] for value in still.labels[0].box])
    cv2.imwrite(folder / "frame.jpg", still.image)
    for size in (10, 100):
        coco = {
            "categories": [{"id": 1, "name": "pepsican"}],
            "images": [{"id": n, "file_name": f"photos/{n % 10}.jpg"} for n in range(size)],
            "annotations": [{"image_id": n, "category_id": 1, "bbox": boxes[n % 10]} for n in range(size)],
        }
        (folder / f"{size}.json").write_text(json.dumps(coco))


def write_500_models(folder):
    library = Library.shipped()
    models = [replace(model, name=f"{model.name}-{copy}") for copy in range(25) for model in library.models]
    replace(library, models=tuple(models)).save(folder / "500")


if __name__ == "__main__":
    target = Path(sys.argv[1])
    for write in (write_raps, write_hall, write_photographs, write_500_models):
        write(target)
    run_shipped_mission(target / "mission.mcap")
    stretch_to_an_hour(target / "mission.mcap", target / "hour.mcap")
