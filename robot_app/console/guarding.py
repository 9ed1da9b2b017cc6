"""Who may see and command what a local server offers. The console and the map editor share these rules."""

import ipaddress
from typing import Any

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from robot_app.session.log.format import encode

SESSION_HEADER = "Console-Session"
MAX_REQUEST_BYTES = 2**20
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def guarded_application(host: str, session_id: str) -> web.Application:
    @web.middleware
    async def refuse_other_sites(request: web.Request, handler: Handler) -> web.StreamResponse:
        """A name that is not ours may be another site's, pointed at this machine to get round the browser."""
        try:
            name = request.url.host or ""
        except ValueError:
            name = ""
        if not (name == host or _is_loopback(name) or (not _is_loopback(host) and _address(name))):
            raise web.HTTPForbidden(text="The console does not answer to this host name.")
        own_origin = f"http://{request.host}"
        if request.headers.get("Origin", own_origin) != own_origin:
            raise web.HTTPForbidden(text="The console does not answer pages from other origins.")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    @web.middleware
    async def refuse_other_sessions(request: web.Request, handler: Handler) -> web.StreamResponse:
        """A page that commands must name the session that it shows. A script shows none, and need not."""
        is_command_from_page = request.method == "POST" and "Origin" in request.headers
        if request.headers.get(SESSION_HEADER, None if is_command_from_page else session_id) != session_id:
            raise web.HTTPPreconditionFailed(text="This page shows another session. Reload it.")
        return await handler(request)

    middlewares = [refuse_other_sites, refuse_other_sessions]
    return web.Application(middlewares=middlewares, client_max_size=MAX_REQUEST_BYTES)


def may_command(request: web.Request) -> bool:
    return _is_loopback(request.remote or "")


async def read_command(request: web.Request, kind: Any) -> Any:
    """Gives the body of a POST as an instance of `kind`, which is a msgspec type."""
    if not may_command(request):
        raise web.HTTPForbidden(text="Other machines may watch, but only this one may command.")
    if request.content_type != "application/json":  # which no other site's form can send
        raise web.HTTPUnsupportedMediaType(text="Commands are JSON.")
    try:
        return msgspec.json.decode(await request.read(), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise web.HTTPBadRequest(text=str(error)) from None


def json_response(content: object) -> web.Response:
    return web.Response(body=encode(content), content_type="application/json")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"
