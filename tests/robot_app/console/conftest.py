import shutil
import threading

import pytest

from robot_app.console.live import ConsoleOperator
from robot_app.console.process import Console
from robot_app.control.cycle import OperatorEvent
from robot_app.session.operators.base import Operator
from robot_app.session.operators.judge import Judge
from robot_app.session.operators.pacing import Pacer
from tests.robot_app.session.scripted import ScriptedSource, record

OFFLINE = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def window():
    """Its tests open tabs in it, which cost a third of what windows do."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        playwright.expect.set_options(timeout=30_000)
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE.split())
        context = browser.new_context(viewport={"width": 1280, "height": 800}, has_touch=True)
        context.new_page()  # or the window would close with each test's tab
        yield context


@pytest.fixture
def page(window):
    """A page that must raise no error, and ask nothing of any other server."""
    page, errors, urls = window.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    page.close()
    assert not errors
    assert all(url.startswith(("http://127.0.0.1:", "file:")) for url in urls)


class LiveSession(Operator):
    """A scripted session with a console, on a thread, until the `with` block ends."""

    def __init__(self, path, sees=(), listen=None):
        self.path, self.source, self.pacer, self.console = path, ScriptedSource(), Pacer(4.0), Console(listen)
        self.running = threading.Event()  # cleared, the loop hangs
        self.running.set()
        judge = Judge()
        operators = [self, ConsoleOperator(self.console, self.pacer, judge), judge, self.pacer]
        script = {"cycles": 10**6, "sees": sees}
        self._thread = threading.Thread(target=record, args=(path, operators, self.source), kwargs=script)
        self._over, self._events = False, []

    def events(self):
        self.running.wait()
        return (OperatorEvent("stop"),) if self._over else ()

    def observe(self, inputs, output):
        self._events += inputs.events

    def heard(self, kind):
        return [event.details for event in self._events if event.kind == kind]

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._over = True
        self.running.set()
        self._thread.join()
        self.console.__exit__()


@pytest.fixture(scope="session")
def live_session():
    return LiveSession
