"""The papers' recurrence, written as they give it, and brute-force searches built on it."""

import numpy as np


def recurrence(source, target, insert=1, delete=1, shift=0.5):
    shift_cost = shift if callable(shift) else lambda places: shift * places
    sources, targets = np.flatnonzero(source).tolist(), np.flatnonzero(target).tolist()
    above = [j * insert for j in range(len(targets) + 1)]
    for i, s in enumerate(sources, 1):
        row = [i * delete]
        for j, t in enumerate(targets, 1):
            if s == t:
                row.append(above[j - 1])
            else:
                unshifted = delete + above[j] if s > t else insert + row[j - 1]
                row.append(min(unshifted, shift_cost(abs(s - t)) + above[j - 1]))
        above = row
    return above[-1]


def recurrence_map(image, model, *costs):
    height, width = model.shape
    distances = np.zeros((max(len(image) - height + 1, 0), max(image.shape[1] - width + 1, 0)))
    for y, x in np.ndindex(distances.shape):
        window = image[y : y + height, x : x + width]
        distances[y, x] = sum(recurrence(*rows, *costs) for rows in zip(model, window, strict=True))
    return distances


def all_scores(image, models, distance_map, insert=1, delete=1, shift=0.5):
    """{(model, x, y): dice score}, best first."""
    scores = {}
    for index, model in enumerate(models):
        height, width = model.shape
        for (y, x), distance in np.ndenumerate(distance_map(image, model, insert, delete, shift)):
            worst = delete * int(model.sum()) + insert * int(image[y : y + height, x : x + width].sum())
            scores[index, x, y] = 1 - distance / worst if worst else 0.0
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def random_bits(random, *shape, density=None):
    return (random.random(shape) < (random.random() if density is None else density)).astype(np.uint8)
