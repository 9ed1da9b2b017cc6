"""A place in the ROS 2 graph, by way of Cyclone DDS. Messages pass through it as bytes."""

import time
from functools import cache
from typing import Any, NamedTuple

from rosbags.interfaces import Nodetype

from config.errors import InputError
from config.extras import require_extra
from drivers.ros2.discovery import Discovery
from drivers.ros2.messages import TYPES
from drivers.ros2.watchdog import Ros2Watchdog

require_extra("ros2", "ROS 2")

from cyclonedds import builtin, core, domain, idl, pub, sub, topic  # noqa: E402
from cyclonedds.qos import Policy, Qos  # noqa: E402

_MOST_ENDPOINTS = 20_000
_MOST_LATCHED = 100
_RELIABLE = Policy.Reliability.Reliable(max_blocking_time=0)
_ANY_FIELD_NAMES = Policy.TypeConsistency.AllowTypeCoercion(ignore_member_names=True)
_PLAIN_CDR = Policy.DataRepresentation(use_cdrv0_representation=True)


class Endpoint(NamedTuple):
    """Another program's publisher or subscriber."""

    topic: str
    kind: str


class Subscription:
    def __init__(self, reader: Any) -> None:
        self._reader = reader

    def take(self) -> list[bytes]:
        """What has come since the last call: only the newest message, unless the topic is latched."""
        # A publisher that leaves shows as a sample that is no message.
        return [each.cdr for each in self._reader.take(_MOST_LATCHED) if each.sample_info.valid_data]


class Publisher:
    def __init__(self, writer: Any) -> None:
        self._writer = writer

    @property
    def is_heard(self) -> bool:
        return bool(self._writer.get_publication_matched_status().current_count)

    def publish(self, data: bytes) -> None:
        self._writer.write(self._writer.data_type.deserialize(data))


class Node:
    clock = time

    def __init__(self, discovery: Discovery) -> None:
        self.discovery = discovery
        try:
            _open_domain(discovery)
            self._participant = domain.DomainParticipant(discovery.domain)
        except core.DDSException:
            raise InputError(
                f"ROS 2 cannot start ({discovery}): check the network, ROS_STATIC_PEERS and CYCLONEDDS_URI"
            ) from None
        self._publications = builtin.BuiltinDataReader(self._participant, builtin.BuiltinTopicDcpsPublication)
        self._subscriptions = builtin.BuiltinDataReader(
            self._participant, builtin.BuiltinTopicDcpsSubscription
        )

    def publishers(self) -> list[Endpoint]:
        return self._endpoints(self._publications)

    def subscribers(self) -> list[Endpoint]:
        return self._endpoints(self._subscriptions)

    def subscribe(self, name: str, kind: str, *, is_latched: bool = False) -> Subscription:
        """Best effort suits every publisher of sensor data, and never waits for what is stale."""
        policies = (
            (_RELIABLE, Policy.Durability.TransientLocal, Policy.History.KeepLast(_MOST_LATCHED))
            if is_latched
            else (Policy.Reliability.BestEffort, Policy.History.KeepLast(1))
        )
        qos = _qos(kind, _ANY_FIELD_NAMES, *policies)
        return Subscription(sub.DataReader(self._participant, self._topic(name, kind), qos))

    def advertise(self, name: str, kind: str, *, is_latched: bool = False) -> Publisher:
        """Reliable delivery suits every subscriber. Only the newest message is ever sent again."""
        durability = Policy.Durability.TransientLocal if is_latched else Policy.Durability.Volatile
        qos = _qos(kind, _RELIABLE, durability, Policy.History.KeepLast(1))
        return Publisher(pub.DataWriter(self._participant, self._topic(name, kind), qos))

    def start_watchdog(self, name: str, kinds: list[str]) -> Ros2Watchdog:
        return Ros2Watchdog(self.discovery, name, kinds)

    def close(self) -> None:
        self._participant.__del__()  # the binding has no other way to leave at once

    def _topic(self, name: str, kind: str) -> Any:
        return topic.Topic(self._participant, f"rt{name}", _dds_type(kind))

    def _endpoints(self, reader: Any) -> list[Endpoint]:
        return sorted(
            Endpoint(each.topic_name[2:], each.type_name.replace("::dds_", "").replace("::", "/")[:-1])
            for each in reader.read(_MOST_ENDPOINTS)
            if each.sample_info.instance_state == core.InstanceState.Alive
            and each.topic_name.startswith("rt/")
            and each.participant_key != self._participant.guid
        )


@cache
def _open_domain(discovery: Discovery) -> Any:
    """A process has each domain once, and loses it with the last reference."""
    return domain.Domain(discovery.domain, discovery.cyclone_settings())


def _qos(kind: str, *policies: Any) -> Any:
    """Since Iron, ROS warns of an endpoint that does not give its type's hash."""
    return Qos(*policies, _PLAIN_CDR, Policy.Userdata(f"typehash={TYPES.hash_rihs01(kind)};".encode()))


@cache
def _dds_type(kind: str) -> Any:
    """Cyclone DDS tells its peers of the fields, but samples stay encoded: rosbags decodes far faster.

    The methods are not inherited, since peers would be told of the base class too, and not match it.
    """
    package, _, name = kind.split("/")
    fields = {field: _field_type(*description) for field, description in TYPES.fielddefs[kind][1]}
    struct = idl.make_idl_struct(name, f"{package}.msg.dds_.{name}_", fields, dataclassify=False)

    def wrap(data: bytes) -> Any:
        sample = struct()
        sample.cdr = data
        return sample

    struct.serialize = lambda sample, **_: sample.cdr
    struct.deserialize = struct.deserialize_key = staticmethod(wrap)
    return struct


def _field_type(node: Nodetype, detail: Any) -> Any:
    if node == Nodetype.NAME:
        return _dds_type(detail)
    if node == Nodetype.BASE:
        return {"string": str, "bool": bool}.get(detail[0]) or getattr(idl.types, detail[0])
    element, length = _field_type(*detail[0]), detail[1]
    return idl.types.array[element, length] if node == Nodetype.ARRAY else idl.types.sequence[element]
