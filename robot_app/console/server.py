"""The console's web server. It runs in a process of its own, and learns of the session from its log."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from aiohttp import web

from config.errors import InputError
from raps.errors import RapError
from robot_app.console.commands import Command, ForkFrom, TryQuery
from robot_app.console.forks import ForkRun
from robot_app.console.guarding import guarded_application, json_response, may_command, read_command
from robot_app.console.listening import Listener
from robot_app.console.page import render_page
from robot_app.console.recording import Recording
from robot_app.console.report import describe_report
from robot_app.console.scene import Json
from robot_app.session.log.reader import LogReader


def serve(listener: Listener, session_id: str, session: Connection) -> None:
    """Serves until the other end of `session` closes. That end sends notes, and receives commands."""
    asyncio.run(_Server(session_id, session).run(listener))


class _Server:
    def __init__(self, session_id: str, session: Connection) -> None:
        self._session_id, self._session = session_id, session
        self._notes: Json = {}
        self._recording: asyncio.Future[Recording] | None = None
        self._fork: ForkRun | None = None
        # The log is read on one thread, so that an emergency stop never waits behind a seek.
        self._log_thread = ThreadPoolExecutor(1)

    async def run(self, listener: Listener) -> None:
        app = guarded_application(listener.host, self._session_id)
        app.router.add_get("/", self._page)
        app.router.add_get("/api/session", self._describe)
        app.router.add_get("/api/overview", self._overview)
        app.router.add_get(r"/api/segment/{index:\d{1,9}}", self._segment)
        app.router.add_get("/api/fork", self._follow_fork)
        app.router.add_post("/api/fork", self._start_fork)
        app.router.add_post("/api/query", self._query)
        app.router.add_post("/api/command", self._command)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        # A server that was started again must know the session before it takes the requests that waited.
        with suppress(EOFError, OSError):
            while self._session.poll():
                self._take(self._session.recv())
            await web.SockSite(runner, listener.socket).start()
            while True:
                self._take(await asyncio.to_thread(self._session.recv))
        if self._fork:
            self._fork.stop()
        await runner.cleanup()

    def _take(self, notes: Json) -> None:
        if log := notes.pop("log", None):
            opening = self._log_thread.submit(lambda: Recording(LogReader(Path(log))))
            self._recording = asyncio.wrap_future(opening)
        self._notes |= notes

    async def _page(self, _: web.Request) -> web.Response:
        return web.Response(text=render_page("console"), content_type="text/html")

    async def _describe(self, _: web.Request) -> web.Response:
        return await self._from_log(lambda recording: recording.session() | {"id": self._session_id})

    async def _overview(self, request: web.Request) -> web.Response:
        try:
            after_s = float(request.query.get("after", -math.inf))
        except ValueError:
            raise web.HTTPBadRequest(text="`after` is a number of seconds.") from None

        def read(recording: Recording) -> Json:
            notes = dict(self._notes)  # first, so that a session said to be over has been read to its end
            recording.catch_up()
            overview, told = recording.overview(after_s), notes.pop("report", None)
            if told and not overview["report"]:
                overview["report"] = describe_report(told)
            return overview | notes | {"mayCommand": may_command(request)}

        return await self._from_log(read)

    async def _segment(self, request: web.Request) -> web.Response:
        index = int(request.match_info["index"])
        return await self._from_log(lambda recording: recording.segment(index))

    async def _command(self, request: web.Request) -> web.Response:
        command = await read_command(request, Command)
        if not self._notes.get("live"):
            raise web.HTTPConflict(text="No session is running.")
        self._session.send(command)
        return web.Response(status=204)

    async def _query(self, request: web.Request) -> web.Response:
        query: TryQuery = await read_command(request, TryQuery)
        return await self._from_log(lambda recording: recording.solve(query.text, query.seconds))

    async def _start_fork(self, request: web.Request) -> web.Response:
        order: ForkFrom = await read_command(request, ForkFrom)
        if self._notes.get("live") or "fork" not in self._notes:
            raise web.HTTPConflict(text="A session can be forked once it has ended.")

        def start(recording: Recording) -> Json:
            if self._fork:
                self._fork.stop()
            self._fork = ForkRun(recording.path, order.seconds, self._notes["fork"])
            return self._fork.describe()

        return await self._from_log(start)

    async def _follow_fork(self, _: web.Request) -> web.Response:
        return await self._from_log(lambda _: self._fork and self._fork.describe())

    async def _from_log(self, read: Callable[[Recording], object]) -> web.Response:
        if self._recording is None:
            raise web.HTTPServiceUnavailable(text="The session is starting.")
        try:
            recording = await asyncio.shield(self._recording)
            return await asyncio.wrap_future(self._log_thread.submit(lambda: json_response(read(recording))))
        except RapError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        except (InputError, OSError) as error:
            raise web.HTTPInternalServerError(text=str(error)) from None
