"""How one real office and one real robot differ from the controller's settings, drawn by `realism`."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from config.robot import RobotSettings
from config.simulation import Simulation
from drivers.sim.firmware.variant import Variant

_USUAL_CONE_DEG = 25.0
_USUAL_LASER_NOISE_M = 0.005
_LOWEST_LENS_M = 0.02


@dataclass(frozen=True)
class CameraConditions:
    """The true camera less the configured one."""

    tilt_deg: float = 0.0
    pan_deg: float = 0.0
    height_m: float = 0.0
    field_of_view_deg: float = 0.0  # horizontal; the vertical one follows
    distortion: float = 0.0  # the share by which the lens pulls the picture's corners in
    latency_s: float = 0.0
    shutter_s: float = 0.0
    automatic: float = 0.0  # how fully it sets its own exposure and white balance


@dataclass(frozen=True)
class SonarConditions:
    cone_deg: float = _USUAL_CONE_DEG
    soft_share: float = 0.0  # of the pings that meet furniture
    long_share: float = 0.0
    short_share: float = 0.0
    range_error: float = 0.0  # as a share: sound is faster in warm air
    aim_error_deg: float = 0.0  # the most for any one transducer
    smooth_share: float = 0.0  # of the hard faces, which mirror a ping that does not meet them squarely


@dataclass(frozen=True)
class LaserConditions:
    # The true mounting less the configured one.
    forward_m: float = 0.0
    left_m: float = 0.0
    heading_deg: float = 0.0
    range_error: float = 0.0  # as a share
    noise_m: float = _USUAL_LASER_NOISE_M  # a standard deviation
    silent_share: float = 0.0  # of the beams, which dark or shiny things swallow
    mixed_share: float = 0.0  # of the beams at an edge, which end in the air behind it
    glass_share: float = 0.0  # of the walls' length


@dataclass(frozen=True)
class FloorConditions:
    is_taped: bool = False
    other_floor_share: float = 0.0  # of the rooms
    rugs: int = 0
    stains: int = 0
    gloss: float = 0.0
    sunlight: float = 1.0  # a factor on the light, as is the next
    hard_shadow: float = 1.0


@dataclass(frozen=True)
class Conditions:
    """The defaults are those of `realism: 0`."""

    camera: CameraConditions = CameraConditions()
    sonar: SonarConditions = SonarConditions()
    floor: FloorConditions = FloorConditions()
    has_head: bool = True
    has_head_buffers: bool = False
    head_speed: float = 1.0  # a factor
    wheel_slip: float = 0.0
    wheel_lag_s: float = 0.0
    gripper_short_m: float = 0.0
    map_scale_error: float = 0.0  # the share by which the building is larger than its map
    furniture_moved_m: float = 0.0  # the most for any one piece
    open_desk_share: float = 0.0
    chairs: int = 0
    new_design_share: float = 0.0
    gathered_share: float = 0.0  # of litter, by a wall or a leg
    careless_share: float = 0.0  # of litter and distractors, put down with no thought for the robot
    heedless_share: float = 0.0  # of people's walks
    laser: LaserConditions = LaserConditions()

    def true_robot(self, configured: RobotSettings) -> RobotSettings:
        gripper, camera, error = configured.gripper, configured.camera, self.camera
        zoom = 1 + error.field_of_view_deg / camera.horizontal_fov_deg
        true_gripper = {
            name: getattr(gripper, name) - self.gripper_short_m
            for name in ("tip_m", "outer_beam_m", "inner_beam_m")
        }
        true_camera = {
            "lens_height_m": max(camera.lens_height_m + error.height_m, _LOWEST_LENS_M),
            "tilt_offset_deg": camera.tilt_offset_deg + error.tilt_deg,
            "horizontal_fov_deg": min(max(camera.horizontal_fov_deg * zoom, 1.0), 170.0),
            "vertical_fov_deg": min(max(camera.vertical_fov_deg * zoom, 1.0), 170.0),
        }
        return configured.model_copy(
            update={
                "gripper": gripper.model_copy(update=true_gripper),
                "camera": camera.model_copy(update=true_camera),
            }
        )

    def true_variant(self, variant: Variant) -> Variant:
        return replace(
            variant,
            has_head=variant.has_head and self.has_head,
            has_head_buffers=variant.has_head_buffers or self.has_head_buffers,
            head_speed=variant.head_speed * self.head_speed,
        )

    def report(self) -> dict[str, Any]:
        def rounded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            return {key: round(value, 4) + 0.0 if isinstance(value, float) else value for key, value in pairs}

        return asdict(self, dict_factory=rounded)


def draw_conditions(simulation: Simulation, robot: RobotSettings, rng: np.random.Generator) -> Conditions:
    """Everything is drawn even when a key overrides it, so that the key changes nothing else."""
    realism, error = simulation.realism, simulation.camera_error

    def between(low: float, high: float, written: float | None = None, usual: float = 0.0) -> float:
        drawn = usual + realism * (rng.uniform(low, high) - usual)
        return drawn if written is None else written

    def count(most: int, written: int | None = None) -> int:
        drawn = math.floor(rng.random() * (realism * most + 1))
        return drawn if written is None else written

    has_patches = simulation.patches is not None
    fov_deg = 0.05 * robot.camera.horizontal_fov_deg
    conditions = Conditions(
        CameraConditions(
            tilt_deg=between(-2, 2, error.tilt),
            pan_deg=between(-2, 2, error.pan),
            height_m=between(-0.02, 0.02, error.height),
            field_of_view_deg=between(-fov_deg, fov_deg, error.field_of_view),
            distortion=between(0, 0.05, error.distortion),
            latency_s=between(0, 0.2, error.latency),
            shutter_s=between(0, 1 / 30),
            automatic=realism,
        ),
        SonarConditions(
            cone_deg=between(0, 30, simulation.sonar_cone, usual=_USUAL_CONE_DEG),
            soft_share=between(0, 0.8, simulation.soft_furniture),
            long_share=0.1 * realism,
            short_share=0.03 * realism,
            range_error=between(-0.01, 0.01),
            aim_error_deg=realism,
        ),
        FloorConditions(
            is_taped=rng.random() < 0.8 * realism and not has_patches,
            other_floor_share=0.4 * realism,
            rugs=count(3, 0 if has_patches else None),
            stains=count(15),
            gloss=between(0, 0.2),
            sunlight=between(1, 1.8, usual=1),
            hard_shadow=between(0.55, 1, usual=1),
        ),
        has_head=simulation.head == "obeys",
        has_head_buffers=realism > 0,
        head_speed=between(0.9, 1, usual=1),
        wheel_slip=between(0, 0.05),
        wheel_lag_s=between(0, 0.1),
        gripper_short_m=between(0, 0.015),
        map_scale_error=between(-0.02, 0.02),
        furniture_moved_m=0.3 * realism,
        open_desk_share=between(0, 1),
        chairs=count(8, simulation.chairs),
        new_design_share=realism,
        gathered_share=0.2 * realism,
        careless_share=realism,
        heedless_share=0.3 * realism,
        laser=LaserConditions(
            forward_m=between(-0.01, 0.01),
            left_m=between(-0.01, 0.01),
            heading_deg=between(-1, 1),
            range_error=between(-0.002, 0.002),
            noise_m=between(0.005, 0.02, usual=_USUAL_LASER_NOISE_M),
            silent_share=between(0, 0.03),
            mixed_share=0.3 * realism,
            glass_share=between(0, 0.15),
        ),
    )
    # New draws come last, so that a seed keeps the conditions that it had.
    return replace(conditions, sonar=replace(conditions.sonar, smooth_share=between(0, 1)))


def happens(chance: float, rng: np.random.Generator) -> bool:
    """What cannot happen takes no draw, and so leaves the stream as it is."""
    return chance > 0 and bool(rng.random() < chance)
