import { COLOURS, typeColour } from "./colours.js";
import { element, showList, tinted } from "./dom.js";
import { boxPath, endsOf, linePath, polygonsPath, segmentsPath } from "./shapes.js";

/** @import { Pen } from "./pen.js" */

const SMALLEST_SPOT_M = 0.04;

/** What a map file draws. It is painted once for each view, since a map may have a hundred thousand points. */
export class FloorPlan {
  #layer = document.createElement("canvas");
  #walls;
  #spots = new Path2D();
  #fences;
  #forbidden;
  #places;

  /** @param {FloorMap} floorMap */
  constructor({ lines = [], points = [], point_size_m: pointM = 0, places = {}, ...rest }) {
    this.#walls = segmentsPath(lines);
    const sizeM = Math.max(pointM, SMALLEST_SPOT_M);
    for (const [x, y] of points) this.#spots.rect(x - sizeM / 2, y - sizeM / 2, sizeM, sizeM);
    this.#fences = segmentsPath(rest.forbidden_lines ?? []);
    this.#forbidden = polygonsPath(rest.forbidden_areas ?? []);
    this.#places = places;
    this.corners = [...lines.flatMap(endsOf), ...points];
    this.hasForbidden = Boolean(rest.forbidden_lines?.length || rest.forbidden_areas?.length);
    this.hasPlaces = Object.keys(places).length > 0;
  }

  /** @param {Pen} pen */
  draw(pen) {
    pen.keptOn(this.#layer, () => {
      drawForbidden(pen, this.#forbidden);
      pen.stroke(this.#fences, `${COLOURS.bad}99`, 1, [4, 4]);
      pen.stroke(this.#walls, COLOURS.wall, 1.75);
      pen.fill(this.#spots, COLOURS.wall);
    });
  }

  /**
   * Draws the goals and docks that the map file names, but for those that the mission draws itself.
   * @param {Pen} pen
   * @param {Record<string, string>} spellings
   * @param {string[]} taken
   */
  drawPlaces(pen, spellings, taken) {
    for (const [name, at] of Object.entries(this.#places)) {
      if (!taken.includes(name)) drawPlace(pen, spelt(name, spellings), at);
    }
  }
}

/**
 * A name as it was typed.
 * @param {string} name
 * @param {Record<string, string>} spellings
 */
export const spelt = (name, spellings) => (Object.hasOwn(spellings, name) ? spellings[name] : name);

/**
 * @param {Pen} pen
 * @param {Path2D} path
 */
export function drawForbidden(pen, path) {
  pen.fill(path, `${COLOURS.bad}22`);
  pen.stroke(path, `${COLOURS.bad}99`, 1, [4, 4]);
}

/**
 * @param {Pen} pen
 * @param {string} name
 * @param {number[]} area
 * @param {string[]} takes
 */
export function drawZone(pen, name, area, takes) {
  const colour = typeColour(takes[0]);
  pen.fill(boxPath(area), `${colour}26`);
  pen.stroke(boxPath(area), `${colour}aa`, 1);
  pen.label(name, [(area[0] + area[2]) / 2, area[3]], colour, 1);
}

/**
 * @param {Pen} pen
 * @param {string} name
 * @param {number[]} area
 */
export function drawRoom(pen, name, area) {
  pen.fill(boxPath(area), `${COLOURS.room}0d`);
  pen.stroke(boxPath(area), `${COLOURS.room}88`, 1, [2, 4]);
  pen.label(name, [(area[0] + area[2]) / 2, area[3] - 22 * pen.pixelM], COLOURS.room, 1);
}

/**
 * @param {Pen} pen
 * @param {string} name
 * @param {number[]} at
 */
export function drawPlace(pen, name, at) {
  const half = 3 * pen.pixelM;
  pen.atPose([at[0], at[1], Math.PI / 4], () => pen.fill(boxPath([-half, -half, half, half]), COLOURS.place));
  pen.label(name, at, COLOURS.place);
}

/**
 * Draws home or the dock: a ring, with an arrow for the heading.
 * @param {Pen} pen
 * @param {"home" | "dock"} name
 * @param {number[]} pose
 */
export function drawStation(pen, name, pose) {
  const colour = name === "home" ? COLOURS.place : COLOURS.good;
  pen.stroke(pen.dot(pose, 8), colour, 1.25);
  pen.atPose(pose, () => pen.fill(arrowPath(5.5 * pen.pixelM), colour));
  pen.label(name, pose, colour, 10);
}

/** @param {number} lengthM */
export function arrowPath(lengthM) {
  const [back, side] = [-0.6 * lengthM, 0.7 * lengthM];
  const corners = [
    [lengthM, 0],
    [back, side],
    [back, -side],
  ];
  return linePath(corners, true);
}

/**
 * The robot's outline, about its centre.
 * @param {RobotSettings | undefined} robot
 */
export function bodyPath(robot) {
  const { front_m: front = 0.21, rear_m: rear = 0.3, width_m: width = 0.42 } = robot?.body ?? {};
  const outline = new Path2D();
  outline.roundRect(-rear, -width / 2, front + rear, width, 0.13);
  return outline;
}

/** @param {[name: string, shape: string, colour: string, isDrawn?: unknown][]} entries */
export function showLegend(entries) {
  const drawn = entries.filter((entry) => entry.length < 4 || entry[3]).map((entry) => entry.slice(0, 3));
  showList("legend", drawn, ([name, shape, colour]) =>
    tinted(element("li", `${shape}`, `${name}`), `${colour}`),
  );
}
