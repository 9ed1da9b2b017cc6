import json
from pathlib import Path

import numpy as np
import pytest

from robot_app.campaign.comparing import compare_campaigns


def runs(seconds, delivered=8, stem="office"):
    return [
        {
            "name": f"{stem}-seed{seed}",
            "seed": seed,
            "outcome": "completed",
            "mission_seconds": float(each),
            "delivered": delivered,
            "misplaced": 0,
            "collisions": 0,
            "causes": ["missed"] * (8 - delivered),
        }
        for seed, each in enumerate(seconds)
    ]


SECONDS = np.linspace(200, 600, 10)
SCATTER = np.tile([3.0, -3.0], 5)


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        (runs(SECONDS, stem="renamed"), "same"),
        (runs(SECONDS - 5 + SCATTER), "better"),  # far less than the seeds differ among themselves
        (runs(SECONDS + 5 + SCATTER), "worse"),
        (runs(SECONDS - 5 + 10 * SCATTER), "unclear"),
        (runs(SECONDS[:2] - 5), "unclear"),
        (runs(SECONDS / 2, delivered=7), "worse"),
    ],
)
def test_a_difference_counts_only_beyond_its_interval(other, verdict):
    assert compare_campaigns(runs(SECONDS), other)["verdict"] == verdict


def test_the_interval_is_that_of_a_paired_t_test():
    measure = compare_campaigns(runs(SECONDS), runs(SECONDS - 5 + SCATTER))["measures"]["mission_seconds"]
    assert measure["difference"]["interval"] == pytest.approx((-5 - 2.262, -5 + 2.262), abs=1e-3)


def test_a_campaigns_folder_and_its_report_compare(cli):
    Path("a/reports").mkdir(parents=True)
    for run in runs(SECONDS):
        Path(f"a/reports/{run['name']}.json").write_text(json.dumps(run))
    Path("b.json").write_text(json.dumps({"missions": 9, "runs": runs(SECONDS[:9] - 20)}))
    Path("one.json").write_text(json.dumps(runs([100])[0]))
    assert cli("diff a a --report d.json")[0] == 0
    status, text = cli("diff a b.json --report d.json")
    assert status == 1 and "B is better" in text and "twin: 1 of A and 0 of B" in text
    assert "office-seed0: 8 delivered in 200 s, then 8 in 180 s" in text
    assert cli("diff a one.json")[0] == 2
