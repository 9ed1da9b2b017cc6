from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from config.errors import InputError
from drivers.ros2.names import full_name, full_namespace

NAMES = st.text("/a_1 ~é\n", max_size=6)


@given(NAMES, NAMES)
def test_any_name_is_refused_or_becomes_one_that_ros_allows(name, namespace):
    with suppress(InputError):
        root, *words = full_name(name, full_namespace(namespace)).split("/")
        assert root == "" and all(word.isascii() and word.isidentifier() for word in words)
