"""Serves the map editor."""

import asyncio
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from aiohttp import web
from msgspec import Struct

from config.errors import InputError
from robot_app.console.editor.draft import Draft, Json, start_mission_file
from robot_app.console.editor.layout import Shape
from robot_app.console.guarding import guarded_application, json_response, read_command
from robot_app.console.listening import bind
from robot_app.console.page import render_page
from robot_app.session.compiling import announce_compilation
from robot_app.session.terminal import printable


class _Layout(Struct, forbid_unknown_fields=True):
    shapes: list[Shape]
    version: str = ""
    with_floor: bool = False


def edit_mission(path: Path, floor: Path | None, resolution_m: float | None, listen: str | None) -> None:
    """Serves until Ctrl-C. With `floor`, the mission file is a new one, on that map."""
    listener = bind(listen)
    if floor:
        start_mission_file(path, floor, resolution_m)
    elif resolution_m:
        raise InputError("--resolution goes with --map; a mission file says `map_resolution`")
    elif not path.exists():
        raise InputError(f"{path}: there is no such file; to start one, add --map MAP")
    draft = Draft(path)
    with announce_compilation():
        draft.review(draft.open()["shapes"], with_floor=False)
    print(f"Editor: {listener.url} (Ctrl-C closes it)", flush=True)
    app = _Editor(draft, path).application(listener.host)
    web.run_app(app, sock=listener.socket, print=None, access_log=None, shutdown_timeout=1.0)


class _Editor:
    def __init__(self, draft: Draft, path: Path) -> None:
        self._draft, self._path = draft, path
        self._session_id = uuid.uuid4().hex
        self._draft_thread = ThreadPoolExecutor(1)

    def application(self, host: str) -> web.Application:
        app = guarded_application(host, self._session_id)
        app.router.add_get("/", self._page)
        app.router.add_get("/api/session", self._open)
        app.router.add_post("/api/review", self._review)
        app.router.add_post("/api/save", self._save)
        return app

    async def _page(self, _: web.Request) -> web.Response:
        return web.Response(text=render_page("editor"), content_type="text/html")

    async def _open(self, _: web.Request) -> web.Response:
        return await self._answer(lambda: self._draft.open() | {"id": self._session_id})

    async def _review(self, request: web.Request) -> web.Response:
        layout: _Layout = await read_command(request, _Layout)
        return await self._answer(lambda: self._draft.review(layout.shapes, layout.with_floor))

    async def _save(self, request: web.Request) -> web.Response:
        layout: _Layout = await read_command(request, _Layout)
        response = await self._answer(lambda: self._draft.save(layout.shapes, layout.version))
        print(printable(f"Saved {self._path}"), flush=True)
        return response

    async def _answer(self, work: Callable[[], Json]) -> web.Response:
        try:
            return json_response(await asyncio.wrap_future(self._draft_thread.submit(work)))
        except (InputError, OSError) as error:
            raise web.HTTPUnprocessableEntity(text=str(error)) from None
