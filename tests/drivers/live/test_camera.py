import socket
import time
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from config.errors import InputError
from config.robot import CameraSettings
from drivers.jpeg import decode_jpeg, encode_jpeg
from drivers.live.camera import LiveCamera, Picture
from drivers.live.source import LiveRobot
from drivers.sim.serving.mjpeg import MjpegStream
from tests.drivers.live.served import wait_for


def grey(level, size=(480, 640)):
    return np.full((*size, 3), level, np.uint8)


def shows(camera, level):
    return camera.newest is not None and abs(camera.newest.image.mean() - level) < 3


def keep_showing(stream, camera, level):
    wait_for(lambda: stream.show(encode_jpeg(grey(level))) or time.sleep(0.05) or shows(camera, level))


def test_a_stream_holds_no_frame_back_and_is_rejoined_after_a_break():
    with closing(MjpegStream(0)) as stream, closing(LiveCamera(stream.url)) as camera:
        keep_showing(stream, camera, 10)
        for level in (50, 100, 150):
            stream.show(encode_jpeg(grey(level)))
            wait_for(lambda level=level: shows(camera, level), 10)
        stream.close()
        with closing(MjpegStream(stream.server_port)) as again:
            keep_showing(again, camera, 200)


def test_a_video_file_of_any_size_plays_and_repeats(tmp_path):
    path = tmp_path / "vidéo 1.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 20, (1280, 720))
    for level in (40, 120, 200):
        writer.write(grey(level, (720, 1280)))
    writer.release()
    with closing(LiveCamera(str(path))) as camera:
        camera.await_first_frame()
        wait_for(lambda: camera.frames > 4)
        assert camera.newest.image.shape == (720, 1280, 3)


def test_missing_cameras_are_refused_with_the_likely_cause_and_no_password(tmp_path, capfd):
    (tmp_path / "notes.avi").write_text("not a video")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for source, cause in {
            str(tmp_path / "video9"): "no such device or file",
            str(tmp_path / "notes.avi"): "not a video",
            f"http://me:secret@127.0.0.1:{unheard.getsockname()[1]}/": "no video comes from it",
        }.items():
            with pytest.raises(InputError, match=cause) as error, closing(LiveCamera(source)) as camera:
                camera.await_first_frame()
            assert "secret" not in str(error.value)
    assert capfd.readouterr().err == ""


def test_frames_are_small_stamped_with_their_exposure_and_never_repeated_while_moving():
    link, camera = SimpleNamespace(exchange=bytes, is_robot_moving=False), SimpleNamespace(newest=None)
    robot = LiveRobot(link, camera, CameraSettings(latency_s=0.25, frame_rate_hz=30))

    def frame_after(is_repeat):
        camera.newest = Picture(time.monotonic() + 1, grey(90, (1080, 1920)), is_repeat)
        return robot.exchange(b"").frame

    frame = frame_after(is_repeat=True)
    assert decode_jpeg(frame.jpeg).shape == (120, 160, 3) and 0.5 < frame.time_s <= 0.75
    assert robot.exchange(b"").frame is None
    link.is_robot_moving = True
    assert frame_after(is_repeat=True) is None
    link.is_robot_moving = False
    assert frame_after(is_repeat=True) is None
    assert frame_after(is_repeat=False) is not None
