"""The manual's links lead somewhere, and its commands are ones that the program takes."""

import re
import shlex

import pytest
from typer.main import get_command

from robot_app.cli.main import app
from tests.robot_app.manual import DOCS

PAGES = [*sorted(DOCS.glob("*.md")), DOCS.parent / "README.md", DOCS.parent / "CHANGELOG.md"]
COMMAND = re.compile(r"(?:^[ $]*|`)(?:run-robot|uv run run_robot\.py) ([^`\n]+)", re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_or_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^#)]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


def test_every_command_and_option_exists():
    program = get_command(app)
    lines = [line for page in PAGES for line in COMMAND.findall(page.read_text(encoding="utf-8"))]
    assert len(lines) > 50
    for line in lines:
        command, words = program, shlex.split(line, comments=True)
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, line
