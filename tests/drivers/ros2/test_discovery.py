from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import InputError
from drivers.ros2.discovery import RANGE, Discovery, read_discovery
from drivers.ros2.names import full_name, full_namespace

OWN = "file:///etc/cyclonedds.xml"


@pytest.mark.parametrize("environment", [{RANGE: "LOCALHOST"}, {"ROS_LOCALHOST_ONLY": "1", RANGE: "SUBNET"}])
def test_localhost_stays_on_loopback_whatever_else_is_set(environment):
    settings = read_discovery(environment | {"CYCLONEDDS_URI": OWN}).cyclone_settings()
    tree = ElementTree.fromstring(f"<all>{settings}</all>")
    assert {each.get("address") for each in tree.findall(".//*[@address]")} == {"127.0.0.1"}
    assert tree.find(".//NetworkInterface") is not None and tree.findtext(".//AllowMulticast") == "false"
    assert OWN not in settings


def test_the_default_is_ross_own_with_the_users_peers_and_settings():
    environment = {
        "ROS_DOMAIN_ID": "30",
        "ROS_STATIC_PEERS": "robot.invalid; 127.0.0.2",
        "CYCLONEDDS_URI": OWN,
    }
    discovery = read_discovery(environment)
    assert discovery == Discovery(30, "SUBNET", ("robot.invalid", "127.0.0.2"), OWN)
    assert discovery.cyclone_settings().endswith(OWN) and "Multicast" not in discovery.cyclone_settings()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ROS_DOMAIN_ID", "233"),
        ("ROS_DOMAIN_ID", "-1"),
        (RANGE, "OFF"),
        (RANGE, "x"),
        ("ROS_STATIC_PEERS", "a,b"),
    ],
)
def test_an_unusable_variable_is_named(name, value):
    with pytest.raises(InputError, match=name):
        read_discovery({name: value})


@given(st.sampled_from([RANGE, "ROS_DOMAIN_ID", "ROS_STATIC_PEERS"]), st.text('a1²; <>"&', max_size=6))
def test_no_variable_spoils_the_settings(name, value):
    try:
        settings = read_discovery({name: value}).cyclone_settings()
    except InputError as error:
        assert name in str(error)
    else:
        assert len(ElementTree.fromstring(f"<all>{settings}</all>")) == 4


def test_names_resolve_as_in_ros():
    assert [full_namespace(each) for each in ("", "/", "tb", "/lab/tb/")] == ["", "", "/tb", "/lab/tb"]
    assert [full_name(each, "/tb") for each in ("scan", "/scan")] == ["/tb/scan", "/scan"]


@pytest.mark.parametrize("name", ["", "a//b", "2d", "my-robot", "a b", "é", "a\n", "a" * 300])
def test_what_ros_would_refuse_is_no_name(name):
    with pytest.raises(InputError, match="no ROS 2 name"):
        full_name(name)
