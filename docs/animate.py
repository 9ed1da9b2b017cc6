"""Films the console for the README. It needs the development environment, and Chromium on the PATH.

run-robot run --log first.mcap
run-robot replay first.mcap --html first.html
python docs/animate.py first.html docs/mission.gif
"""

import io
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

SIZE = {"width": 760, "height": 376}
MAP_AND_CAMERA_ALONE = """
    header, footer, #notices, #under-map, #tasks-panel, #side-panel, #doing-for, #doing-title, .heading,
    #searched-card, #frame-time, #views figure + figure { display: none !important; }
    html, body { height: 100%; overflow: hidden; }
    body { display: flex; flex-direction: column; padding: 8px 0; }
    main { display: grid !important; grid-template: "map camera" 100% / 1fr 264px !important; }
    #map-panel .fill { flex: 1; height: auto; }
    #camera-panel { padding-top: 12px; }
    #views { display: block; }
    #gauges { display: grid; grid-template-columns: 1fr 1fr; }
    #glance { flex-wrap: nowrap !important; }
    #glance #doing { font-size: 14px; line-height: 44px; }
    #doing-card { flex: 1 !important; }
    #delivered-card { flex: 0 0 264px !important; }
    #glance #pips { display: none; }
"""
CLOSE_STEP_S, CLOSE_FRAME_MS = 2, 250  # until the first delivery
QUICK_STEP_S, QUICK_FRAME_MS = 30, 400
LAST_FRAME_MS = 2500
COLOURS = 128


def film(page: Page) -> Iterator[tuple[Image.Image, int]]:
    """Each frame, and for how many milliseconds it shows."""
    page.keyboard.press("Home")
    while True:
        page.wait_for_timeout(200)
        frame = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        now, end = page.locator("#clock").text_content().split(" / ")
        if now == end:
            yield frame, LAST_FRAME_MS
            return
        is_close = not page.locator("#pips .delivered").count()
        yield frame, CLOSE_FRAME_MS if is_close else QUICK_FRAME_MS
        key, key_s = ("ArrowRight", 0.1) if is_close else ("Shift+ArrowRight", 10)
        for _ in range(round((CLOSE_STEP_S if is_close else QUICK_STEP_S) / key_s)):
            page.keyboard.press(key)


def save(frames: list[Image.Image], durations_ms: list[int], path: Path) -> None:
    """With one palette and no dithering, what stays the same between frames costs nothing."""
    width, height = frames[0].size
    sheet = Image.new("RGB", (width, height * len(frames)))
    for number, frame in enumerate(frames):
        sheet.paste(frame, (0, height * number))
    palette = sheet.quantize(COLOURS, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=durations_ms, loop=0, optimize=True)


def main(html: Path, gif: Path) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-gpu", "--disable-background-networking"],
        )
        page = browser.new_page(viewport=SIZE)
        page.goto(html.resolve().as_uri())
        page.locator("#clock", has_text=" / ").wait_for()
        page.add_style_tag(content=MAP_AND_CAMERA_ALONE)
        frames, durations_ms = zip(*film(page), strict=True)
    save(list(frames), list(durations_ms), gif)
    print(f"{gif}: {len(frames)} frames, {gif.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
