import pytest

from config.errors import InputError
from models.fitting.building import from_photos
from models.library import Library
from models.recogniser import Recogniser
from tests.models.pictures import TYPES, coco_document, overlap, picture, write_coco


def build(folder, document, effort=0.01):
    return from_photos(write_coco(folder, document), effort, lambda *_: None)


def test_six_photographs_teach_two_classes_for_images_of_another_size(tmp_path):
    document = coco_document(tmp_path)
    document["categories"].append({"id": 7, "name": "never photographed"})
    library = build(tmp_path, document, 0.08)
    assert library.types == TYPES
    recogniser, reloaded = Recogniser(library), Recogniser(Library.from_bytes(library.to_bytes()))
    for seed in range(100, 106):
        image, boxes = picture(seed, (400, 300))
        found = recogniser.detect(image, None)
        assert found == reloaded.detect(image, None)
        assert {each.type for each in found[:2]} == set(TYPES)
        assert all(overlap(each.box, boxes[each.type]) > 0.5 for each in found[:2])


def test_one_tight_crop_is_enough_and_the_result_is_repeatable(tmp_path):
    document = coco_document(tmp_path, 1)
    document["annotations"] = [{"image_id": 0, "category_id": 0, "bbox": [-1, 0, 130, 96]}]
    assert build(tmp_path, document).to_bytes() == build(tmp_path, document).to_bytes()


def test_every_bad_photograph_is_reported_at_once(tmp_path):
    document = coco_document(tmp_path)
    (tmp_path / "1.png").write_text("not a picture")
    document["annotations"][-1]["bbox"] = [500, 500, 9, 9]
    with pytest.raises(InputError, match=r"1\.png: not an image.*\n.*5\.png lies outside"):
        build(tmp_path, document)


def test_a_set_without_boxes_is_refused(tmp_path):
    with pytest.raises(InputError, match="no boxes"):
        build(tmp_path, coco_document(tmp_path) | {"annotations": []})
