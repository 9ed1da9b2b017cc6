"""The executor beside py_trees, with our tracing on and none on theirs; then queries and loading.

The peer's mission is `shared/baselines/pytrees_baseline.py`, beside the clone. Ours runs in that same world.
"""

import gc
import importlib.util
import resource
import subprocess
import sys
import time
from pathlib import Path

from memory import Memory
from memory.inquiry import Inquiry
from raps import Executor
from raps.language.checker import load_program
from skills.framework.contract import Skill
from skills.framework.runner import SkillRunner

ROOT = Path(__file__).resolve().parents[2]
BASELINE = ROOT.parent / "shared" / "baselines" / "pytrees_baseline.py"
REPEATS = 9

MISSION = """
(define-rap (mission)
  (method watched (task-net (work (clean)) (battery (recharge) (until-end work)))))
(define-rap (recharge)
  (monitor-state (battery-low)) (repeat-while true) (priority 10)
  (method dock (task-net (sequence (go-to 10) (charge)))))
(define-rap (clean)
  (repeat-while true)
  (method deliver (context (holding ?type) (bin ?type ?x)) (task-net (sequence (go-to ?x) (release))))
  (method fetch (context (near ?x))
    (task-net (sequence (t1 (go-to ?x) (timeout 30)) (pick ?x))))
  (method search (task-net (t1 (patrol) (wait-for (near ?) :proceed)))))
(define-rap (pick ?x) (retries 2) (method grasp (task-net (grasp ?x))))
"""


class Base:
    def __init__(self, world=None, bins=()):
        self.world, self.bins = world, bins

    def grant(self, resources):
        return self

    def release(self, resources):
        if "base" in resources:
            self.world.velocity = 0
        return True


class ReadBins(Skill):
    always_on = True
    predicates = ("(bin ?type ?x)",)

    def start(self):
        for kind, x in self.robot.bins:
            self.assert_fact("bin", kind, x)

    def step(self):
        self.keep_facts()


class Sense(Skill):
    always_on = True
    predicates = ("(battery-low)", "(holding ?type)", "(near ?x)")

    def step(self):
        world = self.robot.world
        if world.battery < 25:
            self.assert_fact("battery-low")
        if world.held:
            self.assert_fact("holding", world.held)
        if near := [x for x in world.trash if abs(x - world.x) <= 4]:
            self.assert_fact("near", min(near, key=lambda x: abs(x - world.x)))


class GoTo(Skill):
    resources = ("base",)
    x: int

    def step(self):
        world = self.robot.world
        gap = self.x - world.x
        world.velocity = (gap > 0) - (gap < 0)
        return None if gap else self.succeed()


class Patrol(Skill):
    resources = ("base",)

    def step(self):
        world = self.robot.world
        if world.x in (0, 40):
            world.heading = 1 if world.x == 0 else -1
        world.velocity = world.heading


class Grasp(Skill):
    resources = ("base", "gripper")
    x: int
    _elapsed = 0

    def step(self):
        self._elapsed += 1
        world = self.robot.world
        if world.held:  # `sense` has now reported it
            return self.succeed()
        if self._elapsed < 3:
            return None
        if world.slips.get(self.x, 0):
            world.slips[self.x] -= 1
            return self.fail("slipped")
        world.held = world.trash.pop(self.x)
        return None


class Release(Skill):
    resources = ("gripper",)

    def step(self):
        world = self.robot.world
        if not world.held:  # `sense` has now reported the empty gripper
            return self.succeed()
        world.delivered.append((world.held, world.x))
        world.held = None
        return None


class Charge(Skill):
    def step(self):
        self.robot.world.battery += 10
        return self.succeed() if self.robot.world.battery >= 95 else None


class Declare(Skill):
    always_on = True
    predicates = ("(key ?k)", "(item ?id ?type ?x)", "(noise ?n)")

    def step(self):
        self.keep_facts()


class Act(Skill):
    x: float

    def step(self):
        return self.succeed()


def microseconds(work, count):
    start = time.process_time()
    work()
    return (time.process_time() - start) / count * 1e6


def started(text, task, skills, robot=None):
    memory = Memory()
    runner = SkillRunner(skills, robot or Base(), memory)
    executor = Executor([("bench.rap", text)], runner, memory)
    executor.start(task)

    def cycle(now_s):
        runner.step(now_s)
        executor.tick(now_s)
        memory.drain_changes()
        return executor.drain_trace()

    return memory, cycle


def time_after_set_up():
    """The garbage of earlier runs, ours or the peer's, would otherwise be collected on this one's time."""
    gc.collect(1)
    return time.process_time()


def peer_mission_cost(peer):
    spent_s = ticks = 0
    for _ in range(10):
        peer.Blackboard.clear()
        tree = peer.mission(world := peer.World())
        start = time_after_set_up()
        while len(world.delivered) < 3:
            tree.tick()
            world.step()
        spent_s += time.process_time() - start
        ticks += world.ticks
    return spent_s / ticks * 1e6


def mission_cost(peer):
    spent_s = ticks = 0
    for _ in range(10):
        world, trace = peer.World(), []
        skills = (ReadBins, Sense, GoTo, Patrol, Grasp, Release, Charge)
        _, cycle = started(MISSION, "(mission)", skills, Base(world, peer.BINS.items()))
        start = time_after_set_up()
        while len(world.delivered) < 3 and world.ticks < 600:
            trace += cycle(world.ticks * 0.1)
            world.step()
        spent_s += time.process_time() - start
        ticks += world.ticks
        assert sorted(world.delivered) == sorted(peer.BINS.items())
        assert all(event.kind != "error" for event in trace)
    return spent_s / ticks * 1e6


def sleeping_cost(count):
    """Another predicate changes in every tick."""
    steps = " ".join(f"(sleeper {number})" for number in range(count))
    text = f"""(define-rap (all) (method (task-net {steps})))
               (define-rap (sleeper ?k) (monitor-state (key ?k)) (method (task-net)))"""
    memory, cycle = started(text, "(all)", (Declare,))
    assert sum(event.kind == "state" for event in cycle(0.0)) == count

    def work():
        for tick in range(1, 2001):
            memory.update("bench", [("noise", tick)], tick)
            cycle(tick)

    return microseconds(work, 2000)


def query_cost(unrelated):
    """Half of the unrelated facts share the query's predicate."""
    text = "(define-rap (q) (succeed (best ?x (item ?id can ?x)) (not (noise ?id))))"
    memory, _ = started(text, "(q)", (Declare,))
    query = load_program([("", text)], SkillRunner((Declare,), Base(), memory).declarations).raps["q"].succeed
    facts = [("item", f"i{n}", "cup", n) if n % 2 else ("noise", n) for n in range(unrelated)]
    for first in range(0, unrelated, 10_000):
        memory.update(f"bench-{first}", facts[first : first + 10_000], 0.0)
    memory.update("bench", [("item", "a", "can", 2), ("item", "b", "can", 1)], 0.0)
    inquiry = Inquiry(memory)
    inquiry.allow(10**9)
    assert query.first(inquiry, {})["?id"] == "b"
    return min(microseconds(lambda: [query.first(inquiry, {}) for _ in range(2000)], 2000) for _ in range(5))


def library(count):
    return "".join(
        f"""
;; RAP number {n}.
(define-rap (r{n} ?type)
  (succeed (key ?type))
  (timeout 180)
  (method known
    (context (item ?id ?type ?x) (not (noise ?id)))
    (task-net (sequence (t1 (act ?x) (on-fail blocked t3)) (t2 (act (+ ?x 1)))) (t3 (remember (tried ?id)))))
  (method unknown
    (context (not (item ? ?type ?)))
    (task-net (sequence (t1 (act 0)) (t2 (r{(n + 1) % count} ?type))))))
"""
        for n in range(count)
    )


def loading_s(count):
    text = library(count)
    return min(microseconds(lambda: started(text, "(r0 can)", (Declare, Act)), 1e6) for _ in range(3))


def command_s(*arguments):
    def once():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, ROOT / "run_robot.py", *arguments], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return min(once() for _ in range(5))


def compare(title, ours, theirs):
    pairs = [(ours(), theirs()) for _ in range(REPEATS)]
    our_us, their_us = map(min, zip(*pairs, strict=True))
    print(f"{title}: {our_us:.1f} us/tick; py_trees {their_us:.0f} us/tick; ratio {our_us / their_us:.4f}")


def main():
    if BASELINE.exists():
        spec = importlib.util.spec_from_file_location("pytrees_baseline", BASELINE)
        peer = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(peer)
        compare("mission, mocks included", lambda: mission_cost(peer), lambda: peer_mission_cost(peer))
        tree = peer.waiting(1000, False)  # leaves that only say "running": its cheapest way to wait
        compare("1,000 sleeping tasks", lambda: sleeping_cost(1000), lambda: peer.tick_cost(tree, 5))
    else:
        print(f"no comparison with py_trees: {BASELINE} is absent")
    for unrelated in (100, 100_000):
        print(f"a query among {unrelated:,} unrelated facts: {query_cost(unrelated):.1f} us")
    for count in (1000, 5000):
        print(f"load and check {count:,} RAPs: {loading_s(count):.2f} s")
    for command in ("check", "test"):
        print(
            f"`rap {command}` on the shipped library, whole process: {command_s('rap', command):.2f} s of CPU"
        )


if __name__ == "__main__":
    main()
