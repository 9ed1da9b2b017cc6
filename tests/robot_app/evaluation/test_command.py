import json
import sys
from functools import partial

import pytest

from drivers.sim.studio import Placement, shoot
from robot_app.cli.main import main
from robot_app.session.operators.judge import Judge
from robot_app.session.verdicts import Answer
from tests.robot_app.session.scripted import CAN, At, record


@pytest.fixture
def evaluate(monkeypatch, capsys, tmp_path):
    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["run-robot", "evaluate", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def write_coco(folder, kind="pepsican", missing=0):
    images, boxes = [], []
    for number in range(3):
        still = shoot(number, [Placement("pepsican", 0.6)], distractors=0, backdrop=False)
        if number >= missing:
            (folder / f"{number}.jpg").write_bytes(still.jpeg)
        images.append({"id": number, "file_name": f"{number}.jpg"})
        boxes.append({"id": number, "image_id": number, "category_id": 1, "bbox": still.labels[0].box})
    labels = {
        "categories": [{"id": 1, "name": kind}, {"id": 2, "name": "unused"}],
        "images": images,
        "annotations": boxes,
    }
    (folder / "labels.json").write_text(json.dumps(labels))


def test_it_prints_and_reports_the_tables_the_sweep_and_the_study(evaluate, tmp_path, monkeypatch):
    monkeypatch.setattr("robot_app.evaluation.frames.SWEEP_ROTATIONS_DEG", (90,))
    status, out, _ = evaluate("--per-cell", "1", "--report", "new/é.json", "--plots", "plots")
    report = json.loads((tmp_path / "new/é.json").read_text())
    assert status == 0
    assert set(report["metrics"]) == {"default", "ehd", "chd", "colour", "correlation"}
    default, ehd = report["metrics"]["default"], report["metrics"]["ehd"]
    assert default["p1"] > ehd["p1"] > 0.2
    assert default["false_positive_rate"] < ehd["false_positive_rate"]
    assert {case["varied"] for case in report["study"]} == {"step", "shift cost", "variant"}
    assert "Extended Hamming, N = 5, P1:FP (simulated)" in out
    assert "(0.48:0.78)" in out
    assert sorted(path.stem for path in (tmp_path / "plots").iterdir()) == ["metrics", "study", "sweep"]


def test_an_unreadable_photograph_is_named_and_the_rest_are_measured(evaluate, tmp_path):
    write_coco(tmp_path, missing=1)
    status, out, err = evaluate("--coco", "labels.json", "--report", "ap.json", "--plots", ".")
    assert (status, "0.jpg" in err, "on 2 photographs" in out) == (2, True, True)
    report = json.loads((tmp_path / "ap.json").read_text())
    assert report["ap"] == {"pepsican": 1}
    assert report["at_default_threshold"] == {"pepsican": {"precision": 1, "recall": 1}}
    assert (tmp_path / "curves.png").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--metric", "ncc"], "choose from default, ehd"),
        (["--judged"], "--judged LOG"),
        (["a.mcap"], "--judged LOG"),
        (["--judged", "a.mcap"], "a.mcap"),
        (["--coco", "labels.json"], "(mug) are not in the library"),
        (["--coco", "labels.json", "--report", "labels.json"], "would overwrite"),
        (["--models", "nowhere"], "nowhere"),
    ],
)
def test_unusable_input_is_exit_2_with_the_cause(evaluate, tmp_path, arguments, message):
    write_coco(tmp_path, "mug")
    status, _, err = evaluate(*arguments)
    assert (status, message in err) == (2, True)


def test_judged_logs_are_tallied_and_exported(evaluate, tmp_path):
    for name, answer in (("a.mcap", Answer(0, "pepsican", True, 1.45)), ("b.mcap", Answer(0, None))):
        judge = Judge()
        record(tmp_path / name, [At({9: partial(judge.answer, answer)}), judge], sees=[CAN], cycles=12)
    status, out, _ = evaluate(
        "--judged", "a.mcap", "b.mcap", "--export", "set", "--report", "r.json", "--plots", "."
    )
    judged = json.loads((tmp_path / "r.json").read_text())["judged"]
    assert (status, judged["verdicts"], judged["correct"], judged["no_object"]) == (0, 2, 1, 1)
    assert "1 confirmed" in out
    status, out, _ = evaluate("--judged", "b.mcap", "--export", "none", "--report", "r.json")
    assert status == 0 and "nothing was exported" in out and not (tmp_path / "none").exists()
    assert json.loads((tmp_path / "r.json").read_text())["judged"]["no_object"] == 1
