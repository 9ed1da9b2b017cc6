from pathlib import Path

import pytest
import yaml

from config.mission_file import SHIPPED_MISSION
from models.detection import Detection
from robot_app import SimulatedRun
from robot_app.session.summary import summarise
from skills.estimation.tracker import Tracker
from skills.perception.sightings import take_in
from skills.world.litter import Litter
from tests.skills.bench import Bench


def start(folder, camera_error, camera=None):
    mission = yaml.safe_load(SHIPPED_MISSION.read_text())
    mission |= {"map": str(SHIPPED_MISSION.with_suffix(".map")), "robot": "robot.yaml"}
    mission["simulation"] |= {"realism": 0, "camera_error": camera_error}
    (folder / "robot.yaml").write_text(yaml.safe_dump({"camera": camera or {}}))
    (folder / "mission.yaml").write_text(yaml.safe_dump(mission))
    return SimulatedRun(folder / "mission.yaml", seed=3)


def report_after(seconds, *arguments):
    with start(*arguments) as run:
        run.step(seconds)
    return run.report


@pytest.mark.parametrize(("tilt", "pan", "latency"), [(2, -2.5, 0.2), (-3, 2.5, 0.35)])
def test_a_crooked_late_camera_is_measured_and_the_summary_says_what_to_keep(tmp_path, tilt, pan, latency):
    configured = {"tilt_offset_deg": 1, "pan_offset_deg": -1, "latency_s": 0.05}
    report = report_after(25, tmp_path, {"tilt": tilt, "pan": pan, "latency": latency}, configured)
    keep = report["calibration"]["keep"]
    assert keep == {
        "tilt_offset_deg": pytest.approx(1 + tilt, abs=0.3),
        "pan_offset_deg": pytest.approx(pan - 1, abs=1),
        "latency_s": pytest.approx(0.05 + latency, abs=0.015),
    }
    assert yaml.safe_load(summarise(report, Path("a.mcap")).splitlines()[-2]) == {"camera": keep}


def test_a_low_lens_is_measured_well_enough_for_near_ranges(tmp_path):
    camera = report_after(15, tmp_path, {"height": -0.01})["calibration"]["camera"]
    assert camera["lens_height_m"] == pytest.approx(0.21, abs=0.004)


def test_a_true_camera_keeps_its_settings(tmp_path):
    report = report_after(15, tmp_path, {})
    calibration = report["calibration"]
    assert calibration["camera"] == {
        "tilt_offset_deg": 0,
        "pan_offset_deg": 0,
        "lens_height_m": 0.22,
        "latency_s": 0,
    }
    assert min(calibration["frames"].values()) > 10
    assert calibration["wheels"]["distance_factor"] == pytest.approx(1, abs=0.04)
    assert "robot file" not in summarise(report, Path("a.mcap"))


def test_floor_that_was_searched_with_a_wrong_tilt_is_searched_again(tmp_path):
    with start(tmp_path, {"tilt": -2}) as run:
        while not run.world.camera.calibration.settings.tilt_offset_deg and run.time_s < 15:
            owed = run.world.coverage.owed.sum()
            run.step()
        assert run.world.coverage.owed.sum() > owed


def test_a_sighting_is_as_uncertain_as_the_tilt(tmp_path):
    with start(tmp_path, {}) as run:
        run.step(1.5)
    world, variances_m2 = run.world, []
    picture = world.camera.picture
    column, row = picture.view.pixel(*picture.pose.to_local(2.2, 1.6))
    can = Detection("pepsican", 0.9, (column - 5, row - 18, 10, 18))
    for error_rad in (0.0, 0.03):
        world.camera.calibration = world.camera.calibration._replace(tilt_error_rad=error_rad)
        litter = Litter()
        take_in(picture, [can], world, Tracker(litter), Bench().estimation.search)
        variances_m2 += [item.variance_m2 for item in litter.items.values()]
    assert variances_m2[1] > 4 * variances_m2[0]
