import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from memory import ANY, FactChange, Memory, matches
from memory.blackboard import HISTORY_PER_PREDICATE


def test_an_update_is_applied_as_a_difference():
    memory = Memory()
    memory.update("eye", [("seen", "can"), ("seen", "cup")], 1.0)
    memory.drain_changes()
    memory.update("eye", [("seen", "cup"), ("seen", "box")], 2.0)
    assert memory.facts("seen") == [("seen", "cup"), ("seen", "box")]
    assert memory.drain_changes() == [
        FactChange(False, ("seen", "can"), "eye"),
        FactChange(True, ("seen", "box"), "eye"),
    ]


def test_an_unchanged_fact_is_stamped_afresh_and_wakes_no_one():
    memory = Memory()
    memory.update("eye", [("seen", "Can")], 1.0)
    changed = memory.watch()
    memory.update("eye", [("seen", "Can")], 5.0)
    assert (memory.asserted_s(("seen", "can")), memory.stamp_s(("seen", "can")), changed) == (1.0, 5.0, set())


def test_a_fact_holds_while_any_owner_asserts_it():
    memory = Memory()
    memory.update("left", [("seen", "can")], 1.0)
    memory.update("right", [("seen", "can")], 1.0)
    memory.update("left", [], 2.0)
    assert memory.owners(("seen", "can")) == ("right",)
    memory.update("right", [], 3.0)
    assert ("seen", "can") not in memory


def test_history_is_bounded_and_newest_first():
    memory = Memory()
    for second in range(1000):
        memory.update("clock", [("tick", second)], second)
    history = list(memory.history("tick"))
    assert len(history) == HISTORY_PER_PREDICATE
    assert history[0] == (("tick", 998), "clock", 998, 999)


def test_values_become_plain_json():
    memory = Memory()
    memory.update("eye", [("seen", np.int64(3), np.float32(0.5), True, None, ("A", 1))], 0.0)
    assert json.dumps(memory.facts("seen")) == '[["seen", 3, 0.5, "true", "none", ["a", 1]]]'


def test_a_lookup_reads_no_unrelated_facts():
    memory = Memory()
    memory.update("eye", [("item", number, "can") for number in range(5000)], 0.0)
    assert list(memory.candidates("item", [(2, "can"), (1, 77)])) == [("item", 77, "can")]


values = st.sampled_from(["a", "b", 1, 2.5])
updates = st.tuples(st.sampled_from("xy"), st.lists(st.tuples(st.just("p"), values, values), max_size=5))
patterns = st.tuples(st.just("p"), values | st.just(ANY), values | st.just(ANY))


@given(st.lists(st.tuples(updates, patterns), max_size=8))
def test_the_indexes_agree_with_a_plain_search(steps):
    memory, owned = Memory(), {}
    for (owner, facts), pattern in steps:
        memory.update(owner, facts, 0.0)
        owned[owner] = facts
        assert set(memory.match(pattern)) == {
            f for each in owned.values() for f in each if matches(pattern, f)
        }
