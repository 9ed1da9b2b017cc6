"""Kinds of litter that a mission file describes, from the file to the library."""

import re
from pathlib import Path

import numpy as np
import pytest

from config.errors import InputError
from config.kinds import Kind
from config.mission_file import load_mission
from config.robot import RobotSettings
from drivers.sim.designs import Assortment
from drivers.sim.office.staging import Stage
from drivers.sim.studio import Placement, shoot
from models.library import Library
from models.recogniser import Recogniser
from robot_app.authoring.starting import write_starter
from robot_app.recognition.studio_capture import add_simulated, paper_views
from tests.robot_app.manual import blocks

MISSION = next(text for _, language, text in blocks("recognition.md") if language == "yaml")
GREEN = [40, 200, 40]


def load(folder, text=MISSION):
    write_starter(folder)[0].write_text(text)
    return load_mission(Path(folder, "mission.yaml"))


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        *[(shape, [0.06, 0.12]) for shape in ("can", "cup", "bottle")],
        ("box", [0.06, 0.06, 0.12]),
        *[(shape, 0.08) for shape in ("ball", "crumpled")],
    ],
)
def test_each_shape_is_drawn_in_its_size_and_colour(shape, size):
    kind = Kind(shape=shape, size=size, colours=GREEN)
    still = shoot(1, [Placement("new", 0.5, 0.0, 0.0)], distractors=0, assortment=Assortment({"new": kind}))
    (label,) = still.labels
    width_m, _, height_m = kind.extent_m
    assert label.box[3] / label.box[2] == pytest.approx(height_m / width_m, rel=0.25)
    assert np.median(still.image[label.mask], axis=0).argmax() == 1


def test_a_kind_is_litter_and_takes_the_place_of_a_distractor_of_its_name(tmp_path):
    mission, simulation = load(tmp_path, MISSION.replace("juice-box", "Carton") + "  distractors: 12\n")
    things = [prop.thing for prop in Stage(mission, simulation, np.random.default_rng(1)).props]
    assert [thing.is_litter for thing in things if thing.type == "carton"] == [True, True]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.06, 0.04, 0.11", "6, 4, 11", "kinds.juice-box: its width of 6 m is not from 0.03 to 0.12 m"),
        ("0.06, 0.04, 0.11", "0.06, 0.11", "the size of a box is [width, depth, height]"),
        ("shape: box", "shape: cube", "kinds.juice-box.shape"),
        ("[60, 160, 50]", "[60, 160, 500]", "kinds.juice-box.colours"),
        ("    juice-box:", "    juice box:", "use one word"),
        ("    juice-box:", "    paper:", "has this kind already"),
        ("{juice-box: 2", "{juicebox: 2", "did you mean 'juice-box'?"),
        ("takes: [juice-box]", "takes: [paper]", "no zone takes juice-box"),
    ],
)
def test_a_faulty_description_is_refused_with_its_place(tmp_path, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path, MISSION.replace(old, new))


def test_the_smallest_kind_has_views_to_learn_from():
    assortment = Assortment({"cap": Kind(shape="cup", size=[0.03, 0.04], colours=GREEN)})
    assert [view.examples[0].type for view in paper_views(0, RobotSettings(), assortment)].count("cap") >= 3


def test_a_library_learns_a_kind_and_keeps_the_others(tmp_path):
    assortment, shipped = Assortment(load(tmp_path)[1].kinds), Library.shipped()
    library = add_simulated(shipped, RobotSettings(), assortment, 70, 0, lambda *_: None)
    recogniser = Recogniser(Library.from_bytes(library.to_bytes()))
    for kind in assortment.litter_types:
        stills = [
            shoot(seed, [Placement(kind, 0.7)], distractors=0, assortment=assortment) for seed in range(5)
        ]
        found = [each.type for still in stills for each in recogniser.detect(still.image, still.view)]
        assert found.count(kind) >= 4, kind
    for base, kinds, message in [(library, {}, "can be added to"), (shipped, {}, "no kind of litter that")]:
        with pytest.raises(InputError, match=message):
            add_simulated(base, RobotSettings(), Assortment(kinds), 70, 0, lambda *_: None)
