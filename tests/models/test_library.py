import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from config.errors import InputError
from models.library import Library
from models.recogniser import Recogniser
from tests.models.pictures import overlap, picture
from tests.slips import with_slips

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "copy")


def test_a_library_saved_in_format_1_still_finds_its_objects():
    image, boxes = picture(100)
    best = Recogniser(Library.load(FORMAT_1)).detect(image, None)[:2]
    assert {each.type for each in best} == set(boxes)
    assert all(overlap(each.box, boxes[each.type]) > 0.5 for each in best)


def test_saving_and_embedding_lose_nothing(tmp_path):
    shipped = Library.shipped()
    shipped.save(tmp_path / "mes modèles")
    data = shipped.to_bytes()
    assert Library.load(tmp_path / "mes modèles").to_bytes() == data
    assert Library.from_bytes(data).to_bytes() == data
    assert len(data) < 1_000_000  # every log holds it


def test_the_shipped_library_has_the_papers_five_views_of_each_type():
    library = Library.shipped()
    for kind in ("pepsican", "rootbeercan", "coffeecup", "paper"):
        views = [(each.distance_m, each.tilt_deg) for each in library.models if each.type == kind]
        assert views == [(0.5, -10), (0.5, 0), (1, 0), (1.5, 0), (2, 0)]


def test_saving_never_replaces_anything(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(InputError, match="not an empty folder"):
        Library.shipped().save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


@pytest.mark.parametrize("name", ["library.json", "views/0.png", "views/0-edges.png", "verifier/1.npy"])
@pytest.mark.parametrize("kept_bytes", [None, 0, 50])
def test_a_missing_or_truncated_file_is_named(folder, name, kept_bytes):
    data = (folder / name).read_bytes()
    (folder / name).unlink()
    if kept_bytes is not None:
        (folder / name).write_bytes(data[:kept_bytes])
    with pytest.raises(InputError, match=name):
        Library.load(folder)


@pytest.mark.parametrize("spoil", [lambda w: w[1:], lambda w: w * np.nan, lambda w: w.astype(object)])
def test_misshapen_undefined_or_pickled_weights_are_refused(folder, spoil):
    np.save(folder / "screen/0.npy", spoil(np.load(folder / "screen/0.npy")))
    with pytest.raises(InputError, match=r"screen/0\.npy"):
        Library.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format 2, and this program reads format 1"),
        ({"types": ["red ball"]}, "`types` must list"),
        ({"screen": {"side": 3, "context": 2, "hidden": [[4, 2, 8]]}}, "do not fit"),
    ],
)
def test_an_inconsistent_manifest_is_refused(folder, change, message):
    manifest = folder / "library.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | change))
    with pytest.raises(InputError, match=message):
        Library.load(folder)


def test_damaged_bytes_are_refused():
    with pytest.raises(InputError, match="damaged"):
        Library.from_bytes(Library.shipped().to_bytes()[:5000])


def test_a_manifest_with_slips_is_read_or_refused(folder):
    sound = 0
    for changed in with_slips((folder / "library.json").read_text(), 100):
        (folder / "library.json").write_text(changed, encoding="utf-8")
        with suppress(InputError):
            sound += bool(Library.load(folder).types)
    assert sound
