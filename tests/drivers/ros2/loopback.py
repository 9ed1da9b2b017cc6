"""Real DDS traffic, kept on loopback and in a domain of this process's own."""

import os

from drivers.ros2.discovery import RANGE, Discovery

DISCOVERY = Discovery(20 + os.getpid() % 80, "LOCALHOST")


def stay_on_loopback(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", str(DISCOVERY.domain))
    monkeypatch.setenv(RANGE, DISCOVERY.reach)
    for name in ("ROS_STATIC_PEERS", "CYCLONEDDS_URI"):
        monkeypatch.delenv(name, raising=False)
