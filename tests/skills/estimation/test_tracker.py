import math

from skills.estimation.tracker import FORGETTING_MISSES, Sighting, Tracker
from skills.world.litter import CONFIRMING_HITS, Litter


def show(tracker, *things, frames=1, lens=(0.0, 0.0), in_view=True):
    for _ in range(frames):
        sightings = [Sighting(kind, 0.9, spot, math.dist(lens, spot), 0.03) for kind, spot in things]
        tracker.observe(lens, sightings, lambda spot: in_view)
    return [item for item in tracker._items.values() if item.confirmed]


def test_one_glimpse_is_not_enough():
    tracker = Tracker(Litter())
    assert not show(tracker, ("paper", (1, 0)), frames=CONFIRMING_HITS - 1)
    assert len(show(tracker, ("paper", (1.02, 0)))) == 1


def test_touching_items_stay_two():
    items = show(Tracker(Litter()), ("paper", (1, 0)), ("paper", (1, 0.08)), frames=5)
    assert [item.marked_at for item in items] == [(1, 0), (1, 0.08)]


def test_near_views_outvote_far_ones():
    tracker = Tracker(Litter())
    show(tracker, ("pepsican", (2.5, 0)), frames=10)
    assert [item.type for item in show(tracker, ("rootbeercan", (2.5, 0)), frames=2, lens=(1.8, 0))] == [
        "rootbeercan"
    ]


def test_litter_is_remembered_out_of_view_and_forgotten_when_seen_to_be_gone():
    tracker = Tracker(Litter())
    show(tracker, ("paper", (1, 0)), frames=5)
    assert show(tracker, frames=50, in_view=False)
    assert not show(tracker, frames=FORGETTING_MISSES)


def test_what_was_disproved_from_near_does_not_return_from_afar():
    tracker = Tracker(Litter())
    show(tracker, ("paper", (2.5, 0)), frames=5)
    show(tracker, frames=FORGETTING_MISSES, lens=(1.5, 0))
    assert not show(tracker, ("paper", (2.5, 0)), frames=9)
    assert [item.id for item in show(tracker, ("paper", (2.5, 0)), frames=5, lens=(1.7, 0))] == ["item-1"]


def test_what_the_robot_stands_on_was_never_there():
    tracker = Tracker(Litter())
    show(tracker, ("paper", (1, 0)), frames=5)
    tracker.stand_on((0.7, 0), 0.19)
    assert tracker._items
    tracker.stand_on((0.9, 0), 0.19)
    assert not tracker._items


def test_sightings_that_differ_by_their_own_uncertainty_are_one_item():
    litter = Litter()
    tracker = Tracker(litter)
    for left_m in (0.0, 0.5, -0.3):
        tracker.observe((0, 0), [Sighting("paper", 0.9, (2, left_m), 2, 0.03, aside_error_m=0.3)], bool)
    assert len(litter.items) == 1


def test_a_new_calibration_drops_only_the_items_that_were_placed_vaguely():
    litter = Litter()
    tracker = Tracker(litter)
    near, far = Sighting("paper", 0.9, (0.6, 0), 0.6, 0.03), Sighting("paper", 0.9, (0, 3), 3, 0.5)
    tracker.observe((0, 0), [near, far], bool)
    tracker.forget_vague((0, 0), 5)
    assert [item.position for item in litter.items.values()] == [near.position]


def test_a_delivery_that_is_picked_up_as_another_item_is_a_delivery_no_more():
    litter = Litter()
    tracker = Tracker(litter)
    first, second, twin = show(
        tracker, ("paper", (1, 0)), ("paper", (1, 0.5)), ("pepsican", (1.1, 0)), frames=3
    )
    for item in (first, second):
        tracker.released(item, item.position, "bin")
    tracker.taken(twin)
    assert litter.deliveries == list(litter.items.values()) == [second]


def test_an_item_that_slips_keeps_its_type_unless_it_may_be_mixed_up():
    for others, is_sure in (([], True), ([("pepsican", (0.8, 0.25))], False)):
        tracker = Tracker(Litter())
        item = show(tracker, ("paper", (0.8, 0)), *others, frames=4)[0]
        tracker.disturbed(item, (0.85, 0))
        assert (item.confidence > 0.8) == is_sure
