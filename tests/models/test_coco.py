import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image as Pillow

from config.errors import InputError
from models.coco import read_coco
from tests.models.pictures import TYPES, coco_document, picture, save, write_coco
from tests.slips import with_slips


@pytest.fixture
def document(tmp_path):
    return coco_document(tmp_path, 2)


def test_files_as_tools_save_them_read_the_same(tmp_path, document):
    clean = read_coco(write_coco(tmp_path, document))
    for entry in document["annotations"]:
        entry.update(
            bbox=[str(value) for value in entry["bbox"]], image_id=float(entry["image_id"]), iscrowd=0
        )
        entry["category_id"] = str(entry["category_id"])
    document["categories"][0]["name"] = "red\u00a0ball "
    text = json.dumps(document | {"info": {}}, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "labels.json").write_bytes(text.encode("utf-8-sig"))
    assert read_coco(tmp_path / "labels.json") == clean
    assert clean.types == TYPES


def test_pictures_are_found_in_an_images_folder_and_by_windows_paths(tmp_path, document):
    document["images"][0]["file_name"] = "day 1\\a.png"
    save(picture(0)[0], tmp_path / "images/day 1/a.png")
    assert read_coco(write_coco(tmp_path, document)).photos[0].read().shape == (96, 128, 3)


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_drawn_without_regard_to_the_exif_tag_follow_the_picture(tmp_path, document, orientation):
    stored, exif = np.zeros((96, 128, 3), np.uint8), Pillow.Exif()
    stored[10:30, 20:70], exif[274] = 255, orientation
    Pillow.fromarray(stored).save(tmp_path / "0.png", exif=exif)
    document["annotations"] = [{"image_id": 0, "category_id": 0, "bbox": [20, 10, 50, 20]}]
    photo = read_coco(write_coco(tmp_path, document)).photos[0]
    x, y, width, height = map(int, photo.labels[0].box)
    assert (width, height) == (20, 50)
    assert photo.read()[y : y + height, x : x + width].all()


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("annotations", {"image_id": 9}, r"annotations\[0\].image_id: no image has the id 9"),
        ("annotations", {"category_id": 9}, "no category has the id 9"),
        ("annotations", {"bbox": [1, 2, 3]}, r"annotations\[0\].bbox"),
        ("annotations", {"bbox": [1, 2, 3, float("nan")]}, "finite"),
        ("annotations", {"bbox": [120, 90, 40, 40]}, "0.png lies outside that 128x96 image"),
        ("annotations", {"bbox": [0.1, 0.1, 0.5, 0.5]}, "under a pixel.*in pixels"),
        ("annotations", {"bbox": [50, 50, -9, 9]}, "is empty"),
        ("annotations", {"bbox": [9, 9, 9, 9, 0.5]}, "five numbers"),
        ("annotations", {"bbox": [], "segmentation": {"counts": "a1"}}, r"annotations\[0\].bbox"),
        ("annotations", {"attributes": {"rotation": float("inf")}}, "rotation.*finite"),
        ("images", {"id": 1}, "1 is used twice"),
        ("images", {"width": 256, "height": 192}, "0.png: it is 128x96.*256x192"),
        ("images", {"file_name": "gone.png"}, "gone.png: No such file"),
        ("categories", {"name": " "}, r"categories\[0\].name"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, document, table, change, message):
    document[table][0] |= change
    with pytest.raises(InputError, match=message):
        read_coco(write_coco(tmp_path, document)).photos[0].read()


@pytest.mark.parametrize(
    ("text", "message"), [("", ":1:1: not valid JSON"), ("[]", "object"), ("{}", "categories")]
)
def test_other_json_is_refused(tmp_path, text, message):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(InputError, match=f"other.json.*{message}"):
        read_coco(tmp_path / "other.json")


@pytest.mark.parametrize(
    ("change", "box"),
    [
        ({"attributes": {"occluded": False, "rotation": 90.0}}, (30, 30, 40, 20)),
        ({"attributes": {"rotation": "323.130102"}}, (30, 18, 40, 44)),
        ({"attributes": {"rotation": "left"}}, (40, 20, 20, 40)),
        ({"attributes": ["shiny"]}, (40, 20, 20, 40)),
        ({"bbox": [], "segmentation": [[5, 9, 25, 6, 15, 30]]}, (5, 6, 20, 24)),
    ],
)
def test_a_turned_box_or_a_polygon_becomes_the_upright_box_round_it(tmp_path, document, change, box):
    document["annotations"][0] |= {"bbox": [40, 20, 20, 40]} | change
    assert read_coco(write_coco(tmp_path, document)).photos[0].labels[0].box == pytest.approx(box)


def test_a_set_of_masks_marked_as_crowds_is_refused_with_that_cause(tmp_path, document):
    document["annotations"] = [entry | {"iscrowd": 1} for entry in document["annotations"]]
    path = write_coco(tmp_path, document)
    with pytest.raises(InputError, match="every label is marked iscrowd"):
        read_coco(path).boxed_types(path)


def test_an_export_that_is_still_packed_is_refused_with_that_cause(tmp_path):
    zipfile.ZipFile(tmp_path / "export.zip", "w").close()
    with pytest.raises(InputError, match="unpack it"):
        read_coco(tmp_path / "export.zip")


def test_a_file_with_slips_is_read_or_refused(tmp_path, document):
    sound = 0
    for changed in with_slips(json.dumps(document), 100):
        (tmp_path / "labels.json").write_text(changed, encoding="utf-8")
        with suppress(InputError):
            for photo in read_coco(tmp_path / "labels.json").photos:
                photo.check()
            sound += 1
    assert sound
