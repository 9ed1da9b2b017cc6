"""Which other programs are found: ROS 2's environment variables, as settings for Cyclone DDS."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from config.errors import InputError

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_RANGES = ("SUBNET", "LOCALHOST", "OFF", "SYSTEM_DEFAULT")
_LAST_DOMAIN = 232
_HOST = re.compile(r"[A-Za-z0-9.:_\[\]-]{1,255}")
_LOOPBACK = "127.0.0.1"
# Fast DDS 3, vendor 1.15, describes its types in a way that Cyclone DDS cannot match.
_COMPATIBILITY = "<Compatibility><IgnoreTypeInformation>1.15</IgnoreTypeInformation></Compatibility>"
# A raw image comes as one burst, and is lost whole if any of it is. The system may grant less.
_COMMON = _COMPATIBILITY + '<Internal><SocketReceiveBufferSize max="16MB"/></Internal>'
_ONLY_LOOPBACK = f'<Interfaces><NetworkInterface address="{_LOOPBACK}" multicast="false"/></Interfaces>'
_NO_MULTICAST = "<AllowMulticast>false</AllowMulticast>"
# Without multicast, programs find each other by trying the ports of the first few indexes.
_INDEXED = "<ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>64</MaxAutoParticipantIndex>"


class Discovery(NamedTuple):
    domain: int = 0
    reach: str = "LOCALHOST"  # as `ROS_AUTOMATIC_DISCOVERY_RANGE`
    peers: tuple[str, ...] = ()
    own_settings: str = ""  # as `CYCLONEDDS_URI`

    def __str__(self) -> str:
        return f"domain {self.domain}, discovery range {self.reach}"

    def cyclone_settings(self) -> str:
        """The user's own come last, and so win, but cannot take a range of LOCALHOST off loopback."""
        if self.reach == "SYSTEM_DEFAULT":
            return ",".join(filter(None, (_COMMON, self.own_settings)))
        is_on_loopback = self.reach == "LOCALHOST" and not self.peers
        general = _ONLY_LOOPBACK * is_on_loopback + _NO_MULTICAST * (self.reach == "LOCALHOST")
        peers = "".join(f'<Peer address="{host}"/>' for host in (_LOOPBACK, *self.peers))
        ours = f"<General>{general}</General><Discovery>{_INDEXED}<Peers>{peers}</Peers></Discovery>"
        return ",".join(filter(None, (ours + _COMMON, "" if is_on_loopback else self.own_settings)))


def read_domain(environment: Mapping[str, str]) -> int:
    text = environment.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not re.fullmatch(r"[0-9]{1,3}", text) or int(text) > _LAST_DOMAIN:
        raise InputError(f"ROS_DOMAIN_ID: {text[:20]!r} is not a whole number from 0 to {_LAST_DOMAIN}")
    return int(text)


def read_discovery(environment: Mapping[str, str]) -> Discovery:
    domain = read_domain(environment)
    if environment.get("ROS_LOCALHOST_ONLY", "").strip() == "1":
        return Discovery(domain)
    reach = environment.get(RANGE, "").strip().upper() or "SUBNET"
    if reach not in _RANGES:
        raise InputError(f"{RANGE}: {reach[:20]!r} is none of {', '.join(_RANGES)}")
    if reach == "OFF":
        raise InputError(f"{RANGE}: OFF finds no other program, even on this computer; set it to LOCALHOST")
    peers = tuple(filter(None, map(str.strip, environment.get("ROS_STATIC_PEERS", "").split(";"))))
    for host in peers:
        if not _HOST.fullmatch(host):
            raise InputError(f"ROS_STATIC_PEERS: {host[:60]!r} is no host; put semicolons between hosts")
    if not (own_settings := environment.get("CYCLONEDDS_URI", "")).isascii():
        raise InputError("CYCLONEDDS_URI: only ASCII characters can be passed on to Cyclone DDS")
    return Discovery(domain, reach, peers, own_settings)
