"""One cycle through all three tiers."""

from config.geometry import Point
from raps.program import Program
from robot_app.control.assembly import assemble
from robot_app.control.cycle import CycleInput, CycleOutput, Ending, OperatorEvent, Setup, Telemetry
from robot_app.control.dialogue import Dialogue
from robot_app.control.holds import Holds

WIND_DOWN_S = 5.0  # for clean-up steps and braking, once the session is to end


class Controller:
    """Reads no clock, starts no thread, and draws only from its seed: same inputs, same outputs."""

    def __init__(self, setup: Setup) -> None:
        self.mission = setup.mission
        self._base, self.equipment, self.memory, self._runner, self._executor, self.account = assemble(setup)
        self.world, self._actuators = self.equipment.world, self.equipment.actuators
        self.dialogue = Dialogue(setup.mission, self.memory, self._runner, self._executor)
        self._holds = Holds()
        self._last_s = 0.0
        self._last_error = ""
        self._verdict: tuple[Ending, str] | None = None
        self._verdict_s = 0.0
        self._shown_route: list[Point] = []
        self._shown_walls = self.world.plan.walls

    @property
    def program(self) -> Program:
        """The RAPs as they were last loaded."""
        return self._executor.program

    def step(self, cycle: CycleInput) -> CycleOutput:
        world, actuators, now_s = self.world, self._actuators, cycle.senses.time_s
        self.equipment.estimation.observe(self._base.observe(cycle.senses), actuators.activity)
        actuators.begin_cycle()
        for event in cycle.events:
            self._obey(event, now_s)
        state = world.state
        held_by = self._holds.reason or ("emergency-stop" if state.emergency_button else None)
        is_running = held_by is None and state.connected and state.motors_enabled
        trace = self.dialogue.hear(cycle.events, world.clock_s, is_held=not is_running)
        if is_running:
            world.clock_s += now_s - self._last_s
            self._runner.step(world.clock_s)
            self._executor.tick(world.clock_s)
        self._last_s = now_s
        trace += self._executor.drain_trace()
        trace += self.dialogue.watch_questions(world.clock_s)
        for entry in trace:
            if entry.kind == "error":
                self._last_error = entry.details["message"]
        conditions = [name for name in ("battery-low", "unsure-of-position") if (name,) in self.memory]
        self.account.incidents.watch(conditions + ["emergency-stop"] * (held_by == "emergency-stop"), trace)
        self._judge(now_s)
        ending, reason = None, ""
        if self._verdict:
            wound_down = state.is_still and (self._executor.result is not None or held_by is not None)
            if wound_down or not state.connected or now_s - self._verdict_s > WIND_DOWN_S:
                ending, reason = self._verdict
        data = self._base.command(actuators.commands(held=bool(held_by or self._verdict)))
        if ending:
            data += self._base.hang_up()
        changes = self.memory.drain_changes()
        trace += self._executor.drain_trace()
        self.account.messages.watch(trace, now_s)
        return CycleOutput(data, changes, trace, self._telemetry(held_by), ending, reason)

    def _obey(self, event: OperatorEvent, now_s: float) -> None:
        if self._holds.obey(event):
            self._actuators.gripper.resume()
        elif event.kind == "stop":
            self._end("stopped", "the operator stopped it", now_s)
        elif event.kind == "reload" and event.details:
            self._executor.reload(tuple((name, text) for name, text in event.details["sources"]))
        if event.kind in ("emergency-stop", "stop"):
            self._actuators.stop_at_once()

    def _judge(self, now_s: float) -> None:
        result = self._executor.result
        if fault := self.world.observation.fault or self._runner.fault:
            self._end("fault", fault, now_s)
        elif result and result.succeeded:
            self._end("completed", "", now_s)
        elif result:
            detail = f": {self._last_error}" if result.reason.startswith(("skill-error", "runaway-")) else ""
            self._end("fault", f"the task {self.mission.task} failed: {result.reason}{detail}", now_s)
        elif self.world.clock_s >= self.mission.time_limit_s:
            self._end("time-limit", f"the time limit of {self.mission.time_limit_s:g} s was reached", now_s)

    def _end(self, ending: Ending, reason: str, now_s: float) -> None:
        if self._verdict is None:
            self._verdict, self._verdict_s = (ending, reason), now_s
            self._executor.cancel()

    def _telemetry(self, held_by: str | None) -> Telemetry:
        world, base, path = self.world, self._actuators.base, None
        if base.route != self._shown_route:
            self._shown_route = base.route
            path = base.route[::3] + base.route[-1:]
        walls = None if world.plan.walls is self._shown_walls else world.plan.walls
        self._shown_walls = world.plan.walls
        picture = world.camera.picture if world.camera.is_new else None
        return Telemetry(
            pose=world.pose,
            position_error_m=world.position.error_m,
            command=base.allowed[:2],
            held_by=held_by or base.allowed.held_by,
            sonar=[
                (sensor, *world.pose.compose(mount).to_world(range_m, 0))
                for sensor, mount, range_m in world.position.echoes
            ],
            path=path,
            newly_covered=world.coverage.newly_searched,
            detections=picture and self.equipment.recognition.found_in(picture),
            head_rad=world.camera.head_rad,
            odometry=world.state.odometry,
            scan=world.observation.scan,
            walls=walls,
        )
