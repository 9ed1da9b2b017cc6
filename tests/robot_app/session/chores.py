"""A mission of a few seconds that sees a can, drives a little and then fails, and the edit that mends it."""

import json
from pathlib import Path

ROOM = "2D-Map\nLINES\n0 0 4000 0\n4000 0 4000 3000\n4000 3000 0 3000\n0 3000 0 0\nDATA\n"
MISSION = """
map: room.map
robot: robot.yaml
home: [0.8, 1.2, 3.3]
zones: {Cans: {area: [2.8, 1.9, 3.8, 2.8], takes: [pepsican]}}
task: (chore)
simulation:
  seed: 5
  realism: 1
  chairs: 0
  placed: [{type: pepsican, at: [2.6, 1.3]}]
  operator: [{at: 1, fact: (noted by-script)}]
"""
RAP = """
(define-note (noted ?how))
(define-rap (chore) (retries 0) (method in-turn (task-net (sequence (navigate 1.4 1.25) (finish)))))
(define-rap (finish) (retries 0) (method give-up (task-net (fail no-luck))))
"""
MENDED = RAP.replace("give-up (task-net (fail no-luck))", "rest (task-net (wait 1))")


def write_files(folder):
    files = {
        "room.map": ROOM,
        "robot.yaml": "laser: {at: [0.02, 0, 0]}",
        "chore.yaml": MISSION,
        "chore.rap": RAP,
        "mended/chore.rap": MENDED,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def read(name):
    return json.loads(Path(name).read_text())
