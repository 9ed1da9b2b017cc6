"""What every way of serving the simulator does before it starts, and when it ends."""

import signal
import threading
from contextlib import ExitStack
from typing import Any

import numpy as np

from drivers.sim.world import World


def compile_kernels(world: World) -> None:
    """Now, and not while a client waits for an answer."""
    world.ping(0.0, 0.0, 0.0)
    world.photograph()
    if world.laser:
        world.scan(np.array([0.0, 0.1]))


def stop_signal(stack: ExitStack) -> threading.Event:
    """It is set by Ctrl-C or SIGTERM, until the stack is closed."""
    must_stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        stack.callback(signal.signal, number, signal.signal(number, lambda *_: must_stop.set()))
    return must_stop


def truth_of(world: World, seed: int) -> dict[str, Any]:
    return {"seed": seed, "mission_seconds": round(world.time_s, 3), **world.score()}
