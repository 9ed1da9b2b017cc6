"""The shipped library on simulated frames that it was not fitted to."""

import math
from itertools import product

import cv2
import numpy as np
import pytest

from config.geometry import CameraView
from config.robot import CameraSettings, RobotSettings
from drivers.sim.studio import LITTER_TYPES, Placement, shoot
from models.fitting.clutter import invented_scenes
from models.library import Library
from models.metrics import METRICS
from models.recogniser import Recogniser
from robot_app.recognition.studio_capture import as_scene
from tests.models.pictures import overlap

STREAM = 0x7E57


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser(Library.shipped())


@pytest.fixture(scope="module")
def still():
    return shoot((STREAM, 0), [Placement("pepsican", 1.0, 0.2), Placement("paper", 0.7, -0.2)], distractors=0)


@pytest.mark.parametrize(("distance_m", "tilt_deg"), [(0.15, -25), (0.4, -15), (1.2, -8), (2.4, 0)])
def test_litter_is_named_and_placed_on_the_floor(recogniser, distance_m, tilt_deg):
    errors = []
    for seed, (kind, lying, pan_rad) in enumerate(product(LITTER_TYPES, (False, True), (0, 0.3, -0.2))):
        subject = Placement(kind, distance_m, pan_rad, lying=lying)
        frame = shoot(
            (STREAM, 1, seed), [subject], pan_rad=pan_rad, tilt_rad=math.radians(tilt_deg), lighting=None
        )
        found = recogniser.detect(frame.image, frame.view)
        if [each.type for each in found] == [kind]:
            errors.append(math.dist(found[0].floor_position, frame.labels[0].floor_position))
            assert found[0].distance_m == pytest.approx(distance_m, rel=0.12, abs=0.04)
    assert len(errors) >= 21
    assert np.median(errors) < max(0.015, 0.03 * (distance_m + 0.2))


def test_distractors_and_furniture_raise_hardly_any_alarm(recogniser):
    frames = [
        shoot((STREAM, 2, seed), [], tilt_rad=-0.14, lighting=None, distractors=3) for seed in range(60)
    ]
    assert sum(len(recogniser.detect(frame.image, frame.view)) for frame in frames) <= 1


@pytest.mark.parametrize(("is_disguised", "least_right", "most_wrong"), [(False, 34, 1), (True, 60, 30)])
def test_new_designs_are_known_by_their_shape_from_near(recogniser, is_disguised, least_right, most_wrong):
    """A disguised cup wears the label of other litter."""
    kinds, named = ["coffeecup"] * 100 if is_disguised else LITTER_TYPES * 10, []
    for seed, kind in enumerate(kinds):
        subject = Placement(kind, 0.4, 0.0, is_disguised=is_disguised)
        frame = shoot((STREAM, 4, seed), [subject], tilt_rad=-0.26, distractors=0, realism=1)
        named += [each.type == kind for each in recogniser.detect(frame.image, frame.view)]
    assert sum(named) >= least_right
    assert named.count(False) <= most_wrong


def test_floor_marks_legs_and_feet_raise_hardly_any_sure_alarm(recogniser):
    frames = [shoot((STREAM, 5, seed), [], tilt_rad=-0.2, realism=1) for seed in range(60)]
    assert sum(len(recogniser.detect(frame.image, frame.view, threshold=0.8)) for frame in frames) <= 1


def test_clutter_raises_hardly_any_alarm_without_calibration(recogniser, still):
    scenes = invented_scenes([as_scene(still)], 24, np.random.default_rng(STREAM))
    assert sum(len(recogniser.detect(scene.image, None)) for scene in scenes) <= 1


@pytest.mark.parametrize("error_deg", [-2, 2])
def test_the_size_check_allows_for_a_camera_that_is_out_of_true(recogniser, error_deg):
    frame = shoot((STREAM, 6), [Placement("pepsican", 2.0, 0.0)], distractors=0)
    wrong = CameraView(frame.view.camera, tilt_rad=math.radians(error_deg))
    assert [each.type for each in recogniser.detect(frame.image, wrong)] == ["pepsican"]


def test_another_lens_height_needs_no_other_library(recogniser):
    robot = RobotSettings(camera=CameraSettings(lens_height_m=0.35))
    frame = shoot((STREAM, 3), [Placement("coffeecup", 1.0)], tilt_rad=-0.2, robot=robot)
    (found,) = recogniser.detect(frame.image, frame.view)
    assert (found.type, found.distance_m) == ("coffeecup", pytest.approx(1.0, abs=0.06))


def test_a_can_too_large_for_its_row_is_not_litter(recogniser, still):
    wrong = CameraView(still.view.camera, tilt_rad=math.radians(8))
    assert [each.type for each in recogniser.detect(still.image, wrong, types=["pepsican"])] == []


@pytest.mark.parametrize("scale", [1, 4])
def test_without_calibration_boxes_are_in_the_images_pixels_and_have_no_range(recogniser, still, scale):
    found = recogniser.detect(cv2.resize(still.image, None, fx=scale, fy=scale), None)
    assert sorted(each.type for each in found) == ["paper", "pepsican"]
    for each, label in product(found, still.labels):
        assert (overlap(np.divide(each.box, scale), label.box) > 0.6) == (each.type == label.type)
        assert each.distance_m is each.floor_position is None


def test_types_threshold_and_top_filter_one_ranking(recogniser, still):
    everything = recogniser.detect(still.image, still.view, threshold=0)
    assert [each.score for each in everything] == sorted((each.score for each in everything), reverse=True)
    assert recogniser.detect(still.image, still.view) == everything[:2] != everything
    assert recogniser.detect(still.image, still.view, top=1) == everything[:1]
    assert [each.model for each in recogniser.detect(still.image, still.view, types=["pepsican"])] == [
        "pepsican-1m"
    ]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("shape", [(1, 1), (2, 700), (700, 3), (7, 9), (121, 161)])
def test_any_shape_of_image_gives_boxes_inside_it(recogniser, metric, shape):
    noise = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    found = recogniser.detect(noise, None, metric=metric, threshold=0)
    assert all(
        x >= 0 and y >= 0 and x + w < shape[1] + 1e-6 and y + h < shape[0] + 1e-6
        for _, _, (x, y, w, h), *_ in found
    )


@pytest.mark.parametrize("tilt_deg", [-90, -25, 0, 25, 90])
def test_a_blank_frame_holds_nothing_at_any_tilt(recogniser, tilt_deg):
    view = CameraView(CameraSettings(), tilt_rad=math.radians(tilt_deg))
    assert recogniser.detect(np.full((120, 160, 3), 90, np.uint8), view, threshold=0) == []
