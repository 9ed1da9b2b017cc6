"""The link: its cost per cycle, how soon the robot is told to stop, and how soon a bad link is reported.

Everything runs against the simulated firmware, over loopback or a pseudo-terminal.
"""

import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from config.mission_file import load_mission
from config.robot import RobotSettings
from drivers.client import PioneerClient
from drivers.p2os.commands import Command
from drivers.p2os.framing import PacketDecoder
from drivers.p2os.laser import encode_scan
from drivers.parts.laser import Laser
from drivers.sim.firmware.variant import Variant
from drivers.sim.serving.ports import PseudoTerminal
from drivers.sim.world import World
from tests.drivers.live.driving import FAILURES
from tests.drivers.live.served import STOPS, ServedRobot, wait_for
from tests.drivers.rig import Rig
from tests.robot_app.hardware.processes import cruising, started

CYCLES, REPEATS = 2000, 5


def best_microseconds(prepare):
    times_s = []
    for _ in range(REPEATS):
        work = prepare()
        before_s = time.process_time()
        work()
        times_s.append(time.process_time() - before_s)
    return 1e6 * min(times_s) / CYCLES


def cost_per_cycle():
    rig, received = Rig(), []
    rig.downlink = lambda data: received.append((rig.now_s, data)) or data
    rig.run(CYCLES / 10, drive=(0.4, 0.3))

    def client_work():
        client = PioneerClient(RobotSettings())

        def work():
            for now_s, data in received:
                client.drive(0.4, 0.3)
                client.transmit(now_s - 0.1)
                client.receive(now_s, data)
            assert client.state.connected

        return work

    def firmware_work():
        fresh = Rig()
        fresh.body.advance = lambda *_: None
        return lambda: [(fresh.firmware.receive(data), fresh.idle(0.1)) for data in rig.sent]

    print(f"client:   {best_microseconds(client_work):5.0f} us a cycle")
    print(f"firmware: {best_microseconds(firmware_work):5.0f} us a cycle")


def cost_of_a_laser():
    """It covers the simulator's rays, the packets and the client, on the shipped office."""
    mission, simulation = load_mission(None, ["realism=1", "people=2"])
    world = World(mission.model_copy(update={"robot": RobotSettings(laser={})}), simulation, 1)
    laser, decoder = Laser(30.0), PacketDecoder()

    def scan():
        laser.on_status()
        return [
            laser.on_packet(body, 0.0) for body in decoder.feed(encode_scan(world.scan(laser.bearings_rad)))
        ]

    assert scan()[-1] is not None
    print(f"laser:    {best_microseconds(lambda: lambda: [scan() for _ in range(CYCLES)]):5.0f} us a cycle")


def report_stop(name, robot, provoke):
    """From the provocation until the first stop that no drive follows reaches the firmware."""
    robot.await_motion()
    time.sleep(0.5)
    provoked_s = time.monotonic()
    provoke()
    robot.await_rest()
    stop = next(
        index
        for index in range(robot.last_drive(), len(robot.commands))
        if robot.commands[index] in STOPS - {(Command.RVEL, 0)}
    )
    print(f"stop after {name + ':':30}{robot.times_s[stop] - provoked_s:5.2f} s")


def stop_times():
    for failure in FAILURES:
        with ServedRobot() as robot:
            command = [sys.executable, "-m", "tests.drivers.live.driving", robot.address]
            with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, bufsize=1) as process:
                report_stop(failure, robot, lambda: process.stdin.write(f"{failure}\n"))  # noqa: B023
                process.kill()
    provocations = {
        "Ctrl-C": lambda process, robot, folder: process.send_signal(signal.SIGINT),
        "SIGTERM": lambda process, robot, folder: process.terminate(),
        "a skill hangs": lambda process, robot, folder: (folder / "hang").touch(),
        "a skill raises": lambda process, robot, folder: (folder / "raise").touch(),
        "a bump": lambda process, robot, folder: setattr(robot, "front_bumpers", 1),
        "a stall": lambda process, robot, folder: setattr(robot.body, "stalled", (True, True)),
        "silent sonar": lambda process, robot, folder: setattr(robot, "_fire_sonars", lambda: None),
    }
    for name, provoke in provocations.items():
        with tempfile.TemporaryDirectory() as folder, ServedRobot() as robot:
            robot.body.range_m = None
            with cruising(Path(folder), robot.address) as process:
                wait_for(lambda: robot.motors_enabled or process.poll() is not None)
                assert robot.motors_enabled, process.communicate()
                report_stop(name, robot, lambda: provoke(process, robot, Path(folder)))  # noqa: B023


def refusal_times():
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket() as unheard,
        socket.create_server(("127.0.0.1", 0)) as silent,
        closing(PseudoTerminal(None)) as terminal,
        ServedRobot(variant=Variant("box")) as stranger,
        ServedRobot() as robot,
    ):
        unheard.bind(("127.0.0.1", 0))
        silent_address = f"127.0.0.1:{silent.getsockname()[1]}"
        for name, address, camera in (
            ("dead port", f"{folder}/ttyUSB0", "none"),
            ("refused connection", f"tcp://127.0.0.1:{unheard.getsockname()[1]}", "none"),
            ("silent robot, TCP", f"tcp://{silent_address}", "none"),
            ("silent robot, serial", terminal.address, "none"),
            ("unknown subtype", stranger.address, "none"),
            ("missing camera", robot.address, f"{folder}/video0"),
            ("silent camera", robot.address, f"http://{silent_address}/"),
        ):
            before_s = time.monotonic()
            with started(
                "run", "--robot", address, "--camera", camera, "--log", f"{folder}/x.mcap"
            ) as process:
                message = process.communicate()[1].strip()
            taken_s = time.monotonic() - before_s
            print(f"exit {process.returncode} for {name + ':':30}{taken_s:5.1f} s  {message}")


def main():
    cost_per_cycle()
    cost_of_a_laser()
    stop_times()
    refusal_times()


if __name__ == "__main__":
    main()
