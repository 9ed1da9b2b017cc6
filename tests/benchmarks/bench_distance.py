"""The distance against OpenCV's template matching and the papers' recurrence, side by side on one core.

The bitmaps are the edges of the corridor photographs at 160x120. Each figure is the least processor time of
several interleaved runs, and every result is first checked against the recurrence.
"""

import json
import math
import sys
import time
import tracemalloc
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numba import njit

from models.edges import edge_bitmap
from robot_app import ehd, ehd_map, ehd_script, ehd_search, precision_recall
from tests.models.ehd.oracle import random_bits

PHOTOS = Path(__file__).resolve().parents[3] / "shared" / "photos" / "corridor-can-a"
# The longer sides of the 20 models, in pixels: the sizes of litter from 2 m to 0.5 m, and twice those.
MODEL_SIDES = {"small": (10, 13, 18, 30, 31), "large": (20, 26, 36, 60, 62)}


@njit(cache=True)
def recurrence_map(image, model, insert, delete, shift):
    """With each row's index list made once, and one reused tableau row."""
    height, width = model.shape
    distances = np.zeros((image.shape[0] - height + 1, image.shape[1] - width + 1))
    costs = np.empty(width + 1)
    image_rows = [np.flatnonzero(row) for row in image]
    for row in range(height):
        sources = np.flatnonzero(model[row])
        for y in range(distances.shape[0]):
            targets, first, end = image_rows[y + row], 0, 0
            for x in range(distances.shape[1]):
                while first < len(targets) and targets[first] < x:
                    first += 1
                while end < len(targets) and targets[end] < x + width:
                    end += 1
                for j in range(end - first + 1):
                    costs[j] = j * insert
                for source in sources:
                    diagonal = costs[0]
                    costs[0] += delete
                    for j in range(1, end - first + 1):
                        offset = source - (targets[first + j - 1] - x)
                        unshifted = delete + costs[j] if offset > 0 else insert + costs[j - 1]
                        diagonal, costs[j] = costs[j], min(unshifted, diagonal + shift * abs(offset))
                distances[y, x] += costs[end - first]
    return distances


def least_ms(*jobs, repeats=7):
    times = [math.inf] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            start = time.process_time()
            job()
            times[index] = min(times[index], 1000 * (time.process_time() - start))
    return times


def peak_mb(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def opencv_jobs(pairs):
    as_floats = [(image.astype(np.float32), model.astype(np.float32)) for image, model in pairs]
    return [
        lambda given=given: [cv2.matchTemplate(*pair, cv2.TM_CCORR).size for pair in given]
        for given in (pairs, as_floats)
    ]


def load_frames():
    paths = sorted((PHOTOS / "test").glob("*.jpg"))[::7]
    return [
        edge_bitmap(cv2.resize(cv2.imread(path), (160, 120), interpolation=cv2.INTER_AREA)) for path in paths
    ]


def load_models(sides):
    labels = json.loads((PHOTOS / "train.json").read_text())
    files = {image["id"]: image["file_name"] for image in labels["images"]}
    models = []
    for index in range(20):
        label = labels["annotations"][index % 10]
        x, y, width, height = map(round, label["bbox"])
        crop = cv2.imread(PHOTOS / files[label["image_id"]])[y : y + height, x : x + width]
        scale = sides[index // 4] / max(width, height)
        models.append(edge_bitmap(cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)))
    return models


def time_bands(frames, models, costs):
    pairs = [(frame[90 - len(model) : 95], model) for frame in frames for model in models]
    assert all(np.allclose(ehd_map(*pair, *costs), recurrence_map(*pair, *costs)) for pair in pairs)
    jobs = (
        lambda: [ehd_map(*pair, *costs).size for pair in pairs],
        lambda: [recurrence_map(*pair, *costs).size for pair in pairs],
    )
    ours, recurrence, *opencv = (ms / len(frames) for ms in least_ms(*jobs, *opencv_jobs(pairs), repeats=3))
    print(
        f"  ehd_map, six base rows, costs {costs}: {ours:.3f} ms; OpenCV {min(opencv):.2f} ms "
        f"({min(opencv) / ours:.1f}x); recurrence {recurrence:.1f} ms ({recurrence / ours:.0f}x)"
    )


def time_search(frames, models):
    distances = [recurrence_map(frames[0], model, 1.0, 1.0, 0.5) for model in models]
    for model, x, y, score in ehd_search(frames[0], models, threshold=0.3):
        window = frames[0][y : y + len(models[model]), x : x + models[model].shape[1]]
        assert score == 1 - distances[model][y, x] / (models[model].sum() + window.sum())
    pairs = [(frame, model) for frame in frames for model in models]
    jobs = (
        lambda: [ehd_search(frame, models) for frame in frames],
        lambda: [ehd_search(frame, models, threshold=0) for frame in frames],
        lambda: [ehd_map(*pair).size for pair in pairs],
    )
    *ours, as_bytes, as_floats = (ms / len(frames) for ms in least_ms(*jobs, *opencv_jobs(pairs)))
    opencv = min(as_bytes, as_floats)
    for name, ms in zip(("ehd_search", "ehd_search, threshold 0", "ehd_map"), ours, strict=True):
        print(f"  {name}, whole frames: {ms:.2f} ms; OpenCV {opencv:.2f} ms ({opencv / ms:.1f}x)")


def time_strings():
    random = np.random.default_rng(0)
    pairs = [random_bits(random, 2, length, density=0.3) for length in (10_000, 100_000, 1_000_000)]
    functions = {
        "ehd": ehd,
        "ehd, shift 1e-6": partial(ehd, shift=1e-6),
        "ehd, shift sqrt": partial(ehd, shift=math.sqrt),
        "precision_recall": precision_recall,
        "ehd_script": ehd_script,
    }
    for name, function in functions.items():
        jobs = [partial(function, *pair) for pair in pairs]
        figures = ", ".join(f"{ms:.2f}" for ms in least_ms(*jobs, repeats=3))
        print(f"{name} on 10,000, 100,000 and 1,000,000 bits: {figures} ms; {peak_mb(jobs[-1]):.0f} MB")


def time_large_inputs(frames, models):
    mosaic = np.tile(np.hstack(frames[:12]), (9, 1))
    photo, random = np.tile(mosaic, (3, 3))[:3000, :4000].copy(), np.random.default_rng(0)
    noise = [random_bits(random, *shape, density=0.3) for shape in ((480, 640), (40, 300))]

    def map_each(image, bitmaps):
        return [ehd_map(image, model).size for model in bitmaps]

    cases = {
        "ehd_search, 500 models, 160x120": (ehd_search, frames[0], models * 25),
        "ehd_search, 20 models, 1920x1080": (ehd_search, mosaic, models),
        "ehd_search, 5 models, 4000x3000": (ehd_search, photo, models[::4]),
        "ehd_map, 5 models, 4000x3000": (map_each, photo, models[::4]),
        "ehd_search, one 300x40 model, 640x480": (
            ehd_search,
            mosaic[:480, :640].copy(),
            [mosaic[30:70, 700:1000].copy()],
        ),
        "the same in random noise": (ehd_search, noise[0], noise[1:]),
    }
    for name, (function, image, bitmaps) in cases.items():
        job = partial(function, image, bitmaps)
        ours, *opencv = least_ms(job, *opencv_jobs([(image, model) for model in bitmaps]), repeats=3)
        peer = f"OpenCV {min(opencv):.1f} ms ({min(opencv) / ours:.1f}x)"
        print(f"{name}: {ours:.1f} ms, {peak_mb(job):.1f} MB; {peer}")


def main():
    cv2.setNumThreads(1)
    time_strings()
    if not PHOTOS.is_dir():
        print(f"The image figures need the photographs in {PHOTOS}.", file=sys.stderr)
        return
    frames = load_frames()
    for name, sides in MODEL_SIDES.items():
        models = load_models(sides)
        print(f"20 {name} models, of {np.mean([model.size for model in models]):.0f} pixels on average:")
        for costs in ((1.0, 1.0, 0.5), (1.0, 1.3, 0.37), (1.0, 1.0, 0.125)):
            time_bands(frames[::2], models, costs)
        time_search(frames, models)
    time_large_inputs(frames, load_models(MODEL_SIDES["small"]))


if __name__ == "__main__":
    main()
