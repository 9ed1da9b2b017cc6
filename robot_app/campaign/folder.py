"""The folder that lets a campaign resume."""

import json
import shutil
from pathlib import Path

from config.errors import InputError
from robot_app.campaign.causes import Report
from robot_app.campaign.trial import Result

_MARKER = "campaign.txt"


class Folder:
    """Holds a report for each finished run, and a log for each failed one."""

    def __init__(self, path: Path | None, fingerprint: str) -> None:
        self.path = path or Path("logs", f"campaign-{fingerprint}")
        self.scratch = self.path / "running"
        marker = self.path / _MARKER
        if marker.is_file():
            if marker.read_bytes().strip() != fingerprint.encode():
                cause = "holds a campaign with other missions, options or code; choose another --out"
                raise InputError(f"{self.path}: {cause}")
        elif self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise InputError(f"{self.path}: is in use and holds no campaign; choose a new or empty folder")
        self.path.mkdir(parents=True, exist_ok=True)
        marker.write_text(fingerprint + "\n", encoding="utf-8")
        for name in ("running", "reports", "failed"):
            (self.path / name).mkdir(exist_ok=True)

    def finished(self, name: str) -> Report | None:
        """None also for a report that an interruption cut short."""
        try:
            report: Report = json.loads((self.path / "reports" / f"{name}.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return report

    def keep(self, result: Result) -> Report:
        report, name = result.report, result.report["name"]
        if result.log is not None:
            log = self.path / "failed" / f"{name}.mcap"
            log.write_bytes(result.log)
            report["log"] = str(log)
        (self.path / "reports" / f"{name}.json").write_text(json.dumps(report), encoding="utf-8")
        return report

    def clear_scratch(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
