"""Every kind of file that a mission reads, through the command line."""

import json
import re
from pathlib import Path

import pytest

RUN = "run m.yaml --raps errand.rap --report report.json"
FILES = {
    "m.yaml": "map: pièce.map\nhome: [1.0, 1.0, 0]\nrobot: robot.yaml\ntask: (errand)\ntime_limit: 3\n"
    "zones: {café: {area: [2, 2, 3, 3], takes: [paper]}}\n",
    "pièce.map": "2D-Map\nLINES\n0 0 4000 0\n4000 0 4000 4000\n4000 4000 0 4000\n0 4000 0 0\n",
    "robot.yaml": "aria_params: røbot.p\nmotion:\n  acceleration_m_s2: 2.0\n",
    "røbot.p": "Subclass p2dx\nMaxVelocity 100\n",
    "errand.rap": "(define-rap (errand)\n  (method doucement (task-net (go-to 3.0 1.0))))\n",
}


def save(change):
    for name, text in FILES.items():
        Path(name).write_bytes(change(text).encode())


def as_on_windows(text):
    quoted = re.sub(r"(?<=[ \[])[\d.]+(?=[\s,\])])", r'"\g<0>"', text)
    return "\ufeff" + quoted.replace("\n", " \t\r\n\r\n")


def test_untidy_files_drive_the_robot_as_clean_ones_do(cli):
    ends = []
    for change in (str, as_on_windows):
        save(change)
        assert cli(RUN)[0] == 1
        ends.append(json.loads(Path("report.json").read_text())["end_position"])
    assert ends[0] == ends[1]
    assert 1.05 < ends[0][0] < 1.35  # 0.1 m/s, for 3 s at most


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" 2.0", "", "robot.yaml:3: motion.acceleration_m_s2: has no value"),
        ("MaxVelocity", "MaxVelocty", "røbot.p:2: unknown key"),
        ("0 0 4000 0", "0 0 4000,5 0", "pièce.map:3: expected the numbers"),
        ("go-to 3.0", "go-to 3,0", "errand.rap:2:38: write a decimal point"),
        ("[paper]", "[peel]", "m.yaml: zones.café.takes: there is no model of 'peel'"),
    ],
)
def test_a_fault_in_any_file_is_refused_before_a_log_is_begun(cli, old, new, message):
    save(lambda text: text.replace(old, new))
    status, output = cli(RUN)
    assert status == 2
    assert output.startswith(message)
    assert not Path("logs").exists()
