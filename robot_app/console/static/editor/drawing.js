import { COLOURS } from "../shared/colours.js";
import { bodyPath, drawForbidden, drawPlace, drawRoom, drawStation, drawZone } from "../shared/plan.js";
import { boundsOf, boxPath, endsOf, linePath, polygonsPath } from "../shared/shapes.js";
import { isArea, isPose, KINDS } from "./kinds.js";
import { handlesOf } from "./sketching.js";

/** @import { Pen } from "../shared/pen.js" */

export const UNREACHABLE_COLOUR = "#ff9a52";

/**
 * @param {Pen} pen
 * @param {Review["patches"]} patches
 */
export function drawPatches(pen, patches) {
  for (const { outlines } of patches) pen.fill(polygonsPath(outlines), `${UNREACHABLE_COLOUR}38`, "evenodd");
}

/**
 * @param {Pen} pen
 * @param {Shape} shape
 * @param {RobotSettings} robot
 */
export function drawShape(pen, { kind, numbers, name, takes }, robot) {
  if (kind === "zones") drawZone(pen, name, numbers, takes);
  else if (kind === "rooms") drawRoom(pen, name, numbers);
  else if (kind === "places") drawPlace(pen, name, numbers);
  else if (kind === "forbidden") drawForbidden(pen, boxPath(numbers));
  else if (kind === "erase") pen.stroke(boxPath(numbers), `${KINDS.erase.colour}bb`, 1, [3, 3]);
  else {
    const pose = [numbers[0], numbers[1], (numbers[2] * Math.PI) / 180];
    pen.atPose(pose, () => pen.fill(bodyPath(robot), `${KINDS[kind].colour}55`));
    drawStation(pen, kind, pose);
  }
}

/**
 * Rings a shape that has a problem.
 * @param {Pen} pen
 * @param {Shape} shape
 */
export function drawProblem(pen, { kind, numbers }) {
  const ring = isArea(kind) ? boxPath(boundsOf(endsOf(numbers), 2 * pen.pixelM)) : pen.dot(numbers, 13);
  pen.stroke(ring, COLOURS.bad, 2.5);
}

/**
 * @param {Pen} pen
 * @param {Shape} shape
 */
export function drawSelection(pen, shape) {
  const { kind, numbers } = shape;
  const handles = handlesOf(shape, pen.pixelM);
  pen.stroke(isArea(kind) ? boxPath(numbers) : pen.dot(numbers, 10), COLOURS.text, 1.5);
  if (isPose(kind)) pen.stroke(linePath([numbers, ...handles]), COLOURS.text, 1, [3, 3]);
  for (const handle of handles) pen.fill(pen.dot(handle, 4), COLOURS.text);
  if (!isArea(kind)) return;
  const [west, south, east, north] = numbers;
  const size = `${(east - west).toFixed(2)} × ${(north - south).toFixed(2)} m`;
  pen.label(size, [(west + east) / 2, south - 20 * pen.pixelM], COLOURS.text, 1);
}
