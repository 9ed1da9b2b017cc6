"""Ways to make a page and to wait for it."""

import re

from robot_app.console.page import write_shareable_page
from robot_app.console.recording import Recording
from robot_app.session.log.reader import LogReader


def exported(log, **notes):
    """The address of the log as one file."""
    with LogReader(log) as reader:
        write_shareable_page(Recording(reader), notes, log.with_suffix(".html"))
    return log.with_suffix(".html").as_uri()


def wait_for_text(page, selector, text):
    """`expect` backs off to one look a second."""
    page.locator(selector).evaluate(
        """(node, text) => new Promise((resolve, reject) => {
            const look = () => (node.textContent.includes(text) ? resolve() : setTimeout(look, 20));
            look();
            setTimeout(() => reject(new Error(node.textContent)), 60000);
        })""",
        text,
    )


def wait_for_status(page, text):
    wait_for_text(page, "#status", text)


def address_from(process):
    """The address that a command prints for its page."""
    for line in process.stdout:
        if found := re.search(r"http://\S+", line):
            return found[0]
    raise AssertionError(process.stderr.read())
