import asyncio
import json
import socket
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request

from config.errors import InputError
from robot_app.console import guarding
from robot_app.console.process import Console

PAUSE = json.dumps({"type": "order", "kind": "pause"})
JSON = {"Content-Type": "application/json"}


def ask(url, method, path, body=None, headers=JSON):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request(method, path, body, headers)
    response = connection.getresponse()
    status, content = response.status, response.read()
    connection.close()
    return status, content


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_moving(session, cycles=3):
    start = len(session.source.sent)
    wait_until(lambda: len(session.source.sent) >= start + cycles)
    return session.source.sent[-1].startswith(b"go")


@pytest.fixture(scope="module")
def live(tmp_path_factory, live_session):
    with live_session(tmp_path_factory.mktemp("logs") / "a.mcap") as session:
        wait_until(lambda: ask(session.console.url, "GET", "/api/overview")[0] == 200)
        yield session


def test_it_listens_on_loopback(live):
    assert live.console.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        (JSON | {"Origin": "http://elsewhere.example"}, PAUSE, 403),
        (JSON | {"Origin": "http://127.0.0.1:1"}, PAUSE, 403),
        (JSON | {"Origin": "null"}, PAUSE, 403),
        (JSON | {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"}, PAUSE, 403),
        ({"Content-Type": "text/plain"}, PAUSE, 415),
        (JSON | {"Console-Session": "an earlier one"}, PAUSE, 412),
        (JSON | {"Host": "localhost", "Origin": "http://localhost"}, PAUSE, 412),
        (JSON, json.dumps({"type": "order", "kind": "reload"}), 400),
        (JSON, json.dumps({"type": "speed", "speed": 0}), 400),
        (JSON, json.dumps({"type": "tell", "kind": "task", "text": "x" * 2001}), 400),
        (JSON, "{", 400),
    ],
)
def test_foreign_and_malformed_commands_are_refused(live, headers, body, status):
    assert ask(live.console.url, "POST", "/api/command", body, headers)[0] == status
    assert is_moving(live)


def test_the_log_is_not_shown_under_another_host_name(live):
    assert ask(live.console.url, "GET", "/api/overview", headers={"Host": "elsewhere.example"})[0] == 403
    assert ask(live.console.url, "GET", "/api/overview", headers={"Host": "localhost:9000"})[0] == 200


def test_a_browser_that_stops_reading_holds_up_neither_the_loop_nor_commands(live):
    address = urlsplit(live.console.url)
    with socket.create_connection((address.hostname, address.port)) as stalled:
        stalled.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n" * 200)
        assert is_moving(live, cycles=10)
        assert ask(live.console.url, "POST", "/api/command", PAUSE)[0] == 204
        assert not is_moving(live)
    ask(live.console.url, "POST", "/api/command", PAUSE.replace("pause", "resume"))
    assert is_moving(live)


def test_a_key_that_was_held_up_on_its_way_drives_nothing(live):
    wait_until(lambda: len(live.source.sent) > 20)
    for seen_s in (0, 10**6):
        drive = {"type": "drive", "speed_m_s": 0.3, "turn_deg_s": 20, "seen_s": seen_s}
        assert ask(live.console.url, "POST", "/api/command", json.dumps(drive))[0] == 204
    wait_until(lambda: len(live.heard("drive")) == 2)
    assert live.heard("drive") == [{"speed": 0, "turn": 0}, {"speed": 0.3, "turn": 20}]


def test_a_live_session_cannot_be_forked(live):
    assert ask(live.console.url, "POST", "/api/fork", json.dumps({"seconds": 1}))[0] == 409


def test_a_bad_or_busy_address_is_refused(live):
    with pytest.raises(InputError, match="expected PORT"):
        Console("eighty")
    with pytest.raises(InputError, match="in use"):
        Console(str(urlsplit(live.console.url).port))


def test_another_machine_may_not_command():
    request = make_mocked_request("POST", "/api/command", JSON).clone(remote="192.0.2.7")
    with pytest.raises(web.HTTPForbidden):
        asyncio.run(guarding.read_command(request, dict))
