"""Pictures as an MJPEG stream on loopback, which OpenCV and browsers both read."""

import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from drivers.sim.serving.ports import LOOPBACK, binding

_PATH = "/camera.mjpg"
_BOUNDARY = "frame"


class MjpegStream(ThreadingHTTPServer):
    """Each viewer gets the newest picture; a slow one misses some, and delays nobody."""

    def __init__(self, port: int) -> None:
        with binding("--camera-port", port) as address:
            super().__init__(address, _Viewer)
        self.url = f"http://{LOOPBACK}:{self.server_port}{_PATH}"
        self.viewers = 0
        self.changed = threading.Condition()
        self.jpeg: bytes | None = b""  # None once closed
        threading.Thread(target=self.serve_forever, args=(0.1,), name="mjpeg", daemon=True).start()

    def show(self, jpeg: bytes | None) -> None:
        with self.changed:
            self.jpeg = jpeg
            self.changed.notify_all()

    def close(self) -> None:
        self.show(None)
        self.shutdown()
        self.server_close()


class _Viewer(BaseHTTPRequestHandler):
    server: MjpegStream
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path.partition("?")[0] not in ("/", _PATH):
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"multipart/x-mixed-replace; boundary={_BOUNDARY}")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        with self.server.changed:
            self.server.viewers += 1
        with suppress(OSError):
            self._send_pictures()
        with self.server.changed:
            self.server.viewers -= 1

    def log_message(self, *_: object) -> None:
        """A viewer's coming and going is no news."""

    def _send_pictures(self) -> None:
        stream = self.server
        # Each boundary follows its picture at once, since readers hold a picture back until they see it.
        boundary = f"\r\n--{_BOUNDARY}\r\n".encode()
        self.wfile.write(boundary[2:])
        while True:
            with stream.changed:
                if stream.jpeg is not None:
                    stream.changed.wait()
                if (jpeg := stream.jpeg) is None:
                    return
            self.wfile.write(
                b"Content-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b%b" % (len(jpeg), jpeg, boundary)
            )
