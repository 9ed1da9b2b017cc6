import { COLOURS, typeColour } from "../shared/colours.js";
import { arrowPath, bodyPath } from "../shared/plan.js";
import { boxPath, linePath, segmentsPath } from "../shared/shapes.js";

/** @import { Pen } from "../shared/pen.js" */

const VIEW_M = 2.5;
const PERSON_RADIUS_M = 0.25;
const PADDLES = { rootM: 0.2, sideM: 0.11 };
const SMALLEST_ROBOT_PIXELS = 7;

/**
 * Draws the sonar's echoes, the laser's scan, and where the camera looks.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {RobotSettings | undefined} robot
 */
export function drawSenses(pen, { pose, head = [0, 0], echoes, laser = [], frame }, robot) {
  if (!pose) return;
  const scan = new Path2D();
  for (const [x, y] of laser) scan.rect(x - pen.pixelM, y - pen.pixelM, 2 * pen.pixelM, 2 * pen.pixelM);
  pen.fill(linePath([pose, ...laser]), `${COLOURS.laser}0d`);
  pen.fill(scan, COLOURS.laser);
  for (const echo of echoes) {
    pen.stroke(linePath([pose, echo]), `${COLOURS.warn}2a`, 1);
    pen.fill(pen.dot(echo, 2), COLOURS.warn);
  }
  if (!frame) return;
  const { horizontal_fov_deg: viewDeg = 48.8, lens_forward_m: lensM = 0 } = robot?.camera ?? {};
  const halfRad = (viewDeg * Math.PI) / 360;
  pen.atPose(pose, () => {
    const view = linePath([[lensM, 0]]);
    view.arc(lensM, 0, VIEW_M, head[0] - halfRad, head[0] + halfRad);
    const fade = pen.context.createRadialGradient(lensM, 0, 0, lensM, 0, VIEW_M);
    fade.addColorStop(0, `${COLOURS.robot}66`);
    fade.addColorStop(1, `${COLOURS.robot}08`);
    pen.fill(view, fade);
  });
}

/**
 * Draws the robot where it believes itself to be, in a halo of two standard deviations.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {RobotSettings | undefined} robot
 */
export function drawRobot(pen, { pose, error = 0 }, robot) {
  if (!pose) return;
  pen.keepClear(pose);
  pen.atPose(pose, () => {
    pen.fill(
      pen.dot([0, 0], Math.max((2 * error) / pen.pixelM, SMALLEST_ROBOT_PIXELS)),
      `${COLOURS.robot}33`,
    );
    pen.fill(bodyPath(robot), COLOURS.robot);
    const tipM = robot?.gripper?.tip_m;
    const paddles = tipM ? [PADDLES.sideM, -PADDLES.sideM].map((y) => [PADDLES.rootM, y, tipM, y]) : [];
    pen.stroke(segmentsPath(paddles), COLOURS.robot, 2);
    pen.fill(arrowPath(0.14), "#04202f");
  });
}

/**
 * Draws what only the simulator knows, in outline.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {RobotSettings | undefined} robot
 * @param {string[]} types
 */
export function drawTruth(pen, { truePose, obstacles = [], things = [] }, robot, types) {
  for (const area of obstacles) {
    pen.fill(boxPath(area), `${COLOURS.faint}33`);
    pen.stroke(boxPath(area), COLOURS.faint, 1, [3, 3]);
  }
  for (const [kind, ...at] of things) {
    if (types.includes(kind)) pen.stroke(pen.dot(at, 6.5), typeColour(kind), 1.25);
    else pen.stroke(pen.dot(at, kind === "person" ? PERSON_RADIUS_M / pen.pixelM : 3.5), COLOURS.faint, 1.25);
  }
  if (truePose) pen.atPose(truePose, () => pen.stroke(bodyPath(robot), `${COLOURS.text}99`, 1));
}
