"""Every packet that ARIA was recorded sending, and every value that it decoded."""

import math
import struct

import pytest

from config.robot import SUBTYPE_UNITS, RobotSettings
from drivers.client import PioneerClient
from drivers.p2os import visca
from drivers.p2os.commands import SYNC, Command, GripperAction, decode_argument, encode, split_wheel_speeds
from drivers.p2os.configuration import Identity, decode_configuration, encode_identity
from drivers.p2os.framing import PacketDecoder, frame
from drivers.p2os.status import decode_status
from drivers.sim.body import STEP_S
from drivers.sim.firmware.variant import Variant
from tests.drivers.rig import Rig, commands_in

COMMANDS, CONNECTIONS, SEQUENCES = 61, 5, 8
GRIPPER_CALLS = {
    "gripOpen": GripperAction.OPEN,
    "gripClose": GripperAction.CLOSE,
    "gripStop": GripperAction.STOP_PADDLES,
    "liftUp": GripperAction.LIFT_UP,
    "liftDown": GripperAction.LIFT_DOWN,
    "liftStop": GripperAction.STOP_LIFT,
    "gripperStore": GripperAction.STORE,
    "gripperDeploy": GripperAction.DEPLOY,
    "gripperHalt": GripperAction.HALT,
    "gripPressure": GripperAction.SET_SQUEEZE,
    "liftCarry": GripperAction.TIMED_LIFT,
}


def test_no_vector_is_left_out(vectors):
    assert [len(vectors[key]) for key in ("commands", "connections", "decode")] == [
        COMMANDS,
        CONNECTIONS,
        SEQUENCES,
    ]


def our_packets(vector):
    call, _, method = vector["aria_call"].partition(".")
    if call == "ArGripper":
        values = [encode(Command.GRIPPERVAL, value) for value in vector.get("args", ())]
        return [encode(Command.GRIPPER, GRIPPER_CALLS[method]), *values]
    if call == "ArSonyPTZ":
        messages = {
            "init": lambda: [visca.INITIALISE, visca.aim(0, 0), visca.zoom(0)],
            "panTilt": lambda: [visca.aim(vector["pan_counts"], vector["tilt_counts"])],
            "zoom": lambda: [visca.zoom(*vector["args"])],
            "backLightingOn": lambda: map(
                bytes.fromhex, vector["visca_hex"]
            ),  # unused: only its carriage is ours
        }
        return [encode(Command.TTY2, message) for message in messages[method]()]
    number = Command.__members__.get(vector["name"], vector["command"])
    if call == "com2Bytes":
        pair = struct.pack("<bb", vector["right_units"], vector["left_units"])
        argument = int.from_bytes(pair, "little", signed=True)
        assert split_wheel_speeds(argument) == (vector["left_units"], vector["right_units"])
        return [encode(number, argument)]
    if call == "ArRobotPacket":
        return [frame(struct.pack("<Bx3i", number, *vector["args"]))]
    string = bytes.fromhex(vector["bytes_hex"]) if "bytes_hex" in vector else None
    if "uncounted NUL" in call:
        body = encode(number, string)[3:-2] + b"\0"
        assert decode_argument(body) == string
        return [frame(body)]
    return [encode(number, vector.get("int", string))]


@pytest.mark.parametrize("index", range(COMMANDS))
def test_commands_are_arias_byte_for_byte(vectors, index):
    vector = vectors["commands"][index]
    assert [packet.hex() for packet in our_packets(vector)] == vector["packets"]
    if "pan_counts" in vector:
        ((_, message),) = commands_in(bytes.fromhex(vector["packets"][0]))
        assert visca.decode_aim(message) == (vector["pan_counts"], vector["tilt_counts"])


def test_head_angles_use_sonys_scale():
    """ARIA's is wrong: it sends -100 counts for a tilt of -10 degrees, which is -8.3 on the camera."""
    assert visca.to_counts(math.radians(-50), math.radians(-10)) == (440, -120)
    assert math.degrees(visca.to_angles(0, -100)[1]) == pytest.approx(-8.33, abs=0.01)


def opened_client(subtype):
    client = PioneerClient(RobotSettings())
    for reply in (SYNC[0], SYNC[1], encode_identity(Identity("robot", "Pioneer", subtype))):
        client.transmit(0.0)
        client.receive(0.0, reply)
    return client


def check_wire_values(status, aria):
    _, _, _, _, left, right, _, rear, front, _, flags, compass, _, ports, *_ = status
    ours = {"left_vel": left, "right_vel": right, "stall_word": rear | front << 8, "flags": flags}
    ours |= {"compass_deg": 2 * compass, "left_stalled": bool(rear & 1), "right_stalled": bool(front & 1)}
    if ports:
        ours |= dict(
            zip(("timer_word", "analog", "digin", "digout"), struct.unpack("<HBBB", ports), strict=True)
        )
    assert {key: value for key, value in ours.items() if key in aria} == {
        key: aria[key] for key in ours if key in aria
    }


def check_state(state, aria, first):
    # ARIA starts from the first packet's position; we start from zero.
    assert 1000 * state.odometry.x == pytest.approx(aria["x_mm"] - first["x_mm"], abs=1e-3)
    assert 1000 * state.odometry.y == pytest.approx(aria["y_mm"] - first["y_mm"], abs=1e-3)
    assert math.degrees(state.odometry.heading_rad) == pytest.approx(aria["th_deg"], abs=0.004)
    assert 1000 * state.speed_m_s == pytest.approx(aria["vel"])
    assert math.degrees(state.turn_rad_s) == pytest.approx(aria["rot_vel_deg_s"])
    assert state.battery_v == aria["battery_v"]
    assert state.stalled == (aria["left_stalled"] or aria["right_stalled"])
    assert (state.rear_bumped, state.front_bumped) == tuple(
        bool(aria["stall_word"] & m) for m in (0x3E, 0x3E00)
    )
    assert (state.motors_enabled, state.emergency_button) == (aria["motors_enabled"], aria["estop"])
    for sonar, range_mm in enumerate(aria["sonar_mm"]):
        # ARIA is wrong to give a range for a sonar that is unheard, or that heard no echo.
        range_m = state.sonar[sonar].range_m if sonar in state.sonar else None
        assert (range_m is None) if range_mm >= 5000 else (1000 * range_m == pytest.approx(range_mm, abs=1))


def check_gripper(switches, aria, switch_byte, motion_byte):
    paddles = switches.left_pressed + 2 * switches.right_pressed
    assert paddles == aria["paddle_state"]
    assert (1 if switches.fully_open else 2 if paddles == 3 else 0) == aria["grip_state"]
    assert switches.inner_beam_blocked + 2 * switches.outer_beam_blocked == aria["break_beam_state"]
    is_state_byte = aria["mode"] == "USERIO"
    assert bool(motion_byte & (0x04 if is_state_byte else 0x80)) == aria["grip_moving"]
    assert bool(motion_byte & 0x40) == aria["lift_moving"]
    assert switches.lift_at_end == aria["lift_maxed"] == (not switch_byte & 2)


@pytest.mark.parametrize("index", range(SEQUENCES))
def test_packets_decode_to_arias_values(vectors, index):
    sequence = vectors["decode"][index]
    client, decoder = opened_client(sequence["subtype"]), PacketDecoder()
    for number, step in enumerate(sequence["steps"], 1):
        data, aria = bytes.fromhex(step["hex"]), step["aria"]
        client.receive(float(number), data)  # the hand-made steps are as long as a second's travel
        bodies = decoder.feed(data)
        assert len(bodies) == aria["packets_accepted"]
        status = decode_status(bodies[0]) if bodies else None
        if status:
            check_wire_values(status, aria)
        if "x_mm" in aria:
            check_state(client.state, aria, sequence["steps"][0]["aria"])
        if gripper := aria.get("gripper"):
            if status:
                switch_byte = status.ports[3 if gripper["mode"] == "USERIO" else 1]
                check_gripper(client.state.gripper, gripper, switch_byte, status.ports[1])
            elif gripper["mode"] == "GRIPPAC":
                check_gripper(client.state.gripper, gripper, bodies[0][2], bodies[0][2])
                assert bodies[0][3] == gripper["grasp_time"]
            else:  # ARIA ignores this packet's switches, and wrongly reports closed paddles until the next
                assert client.state.gripper.fully_open


def test_configurations_decode_to_arias_values(vectors):
    names = {
        "Type": "type", "SubType": "subtype", "SerialNumber": "serial_number", "Name": "name",
        "RotVelTop": "turn_ceiling", "TransVelTop": "speed_ceiling",
        "RotAccelTop": "turn_acceleration_ceiling",
        "TransAccelTop": "acceleration_ceiling", "SipCycleTime": "status_period_ms", "HasGripper": "gripper",
        "FrontSonar": "front_sonar", "RearSonar": "rear_sonar", "Watchdog": "watchdog_ms",
        "RotVelMax": "max_turn", "TransVelMax": "max_speed", "RotAccel": "turn_acceleration",
        "RotDecel": "turn_deceleration", "TransAccel": "acceleration", "TransDecel": "deceleration",
    }  # fmt: skip
    for connection in (vectors["connections"][0], vectors["connections"][4]):
        (packet,) = [
            entry["hex"] for entry in connection["trace"] if (entry["dir"], entry["id"]) == ("server", 32)
        ]
        ours, aria = (
            decode_configuration(bytes.fromhex(packet)[3:-2]),
            connection["config_as_decoded_by_aria"],
        )
        assert {key: getattr(ours, name) for key, name in names.items()} == {key: aria[key] for key in names}


def replay_aria(connection, rig):
    """Sends ARIA's packets at their recorded times. Returns each reply's time, body and true speed."""
    replies, decoder, start_s = [], PacketDecoder(), rig.now_s
    for entry in connection["trace"]:
        if entry["dir"] == "client":
            while rig.now_s - start_s < entry["t_ms"] / 1000:
                replies += [(rig.now_s, body, rig.body.speed_m_s) for body in decoder.feed(rig.idle(STEP_S))]
            rig.firmware.receive(bytes.fromhex(entry["hex"]))
    return replies


@pytest.mark.parametrize("index", range(CONNECTIONS))
def test_the_firmware_serves_arias_recorded_connections(vectors, index):
    connection = vectors["connections"][index]
    rig = Rig(variant=Variant(answers_config=index in (0, 4)))
    if "still open" in connection["title"]:
        rig.connect()
    replies = replay_aria(connection, rig)
    bodies = [body for _, body, _ in replies]
    start = bodies.index(b"\0")
    assert bodies[start : start + 3] == [b"\0", b"\1", b"\2simulated\0Pioneer\0p2dx\0"]
    assert not rig.firmware.is_open
    if not connection["connected"]:
        return
    kinds = {body[0] for body in bodies[start:]}
    assert 0x32 in kinds
    assert (0x20 in kinds) == connection["config_as_decoded_by_aria"]["arrived"]
    if any("setVel" in line for line in connection["script"]):
        fastest_m_s = 0.4 if "r setVel 400" in connection["script"] else 0.2
        assert max(speed_m_s for *_, speed_m_s in replies) == pytest.approx(fastest_m_s, abs=0.03)
        assert rig.body.pose.heading_rad < math.radians(-5)


@pytest.mark.parametrize("index", range(CONNECTIONS - 1))
def test_the_client_follows_the_recorded_servers(vectors, index):
    connection = vectors["connections"][index]
    client, sent, was_connected = PioneerClient(RobotSettings()), [], False
    client.receive(0.0, b"")
    sent += commands_in(client.transmit(0.0))
    for entry in connection["trace"]:
        if entry["dir"] == "server":
            client.receive(entry["t_ms"] / 1000, bytes.fromhex(entry["hex"]))
            sent += commands_in(client.transmit(entry["t_ms"] / 1000))
            was_connected |= client.state.connected
    if connection["connected"]:
        assert client.fault is None and client.handshake.units == SUBTYPE_UNITS["p2dx"]
        assert (Command.OPEN, 1) in sent and (Command.CONFIG, 1) in sent
        assert was_connected or "still open" in connection["title"]  # that one ends before CONFIG is given up
    else:
        assert "unknown robot subtype 'box'" in client.fault
        assert sent[-1] == (Command.CLOSE, 1) and (Command.OPEN, 1) not in sent
