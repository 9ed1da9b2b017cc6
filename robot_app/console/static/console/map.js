import { COLOURS, typeColour } from "../shared/colours.js";
import { byId, inputById } from "../shared/dom.js";
import { drawPlace, drawRoom, drawStation, drawZone, FloorPlan, showLegend, spelt } from "../shared/plan.js";
import { boundsOf, distance, endsOf, linePath, segmentsPath } from "../shared/shapes.js";
import { Viewport } from "../shared/viewport.js";
import { Coverage } from "./coverage.js";
import { countUntil, itemsAt, until } from "./history.js";
import { drawRobot, drawSenses, drawTruth } from "./robot.js";

/** @import { Pen } from "../shared/pen.js" */

const RECENT_TRAIL_S = 45;
const MARGIN_M = 0.3;
const UNCHARTED_M = 3;
const PICK_PIXELS = 16;

/** @param {TimedPoint[]} rows */
const trackPath = (rows) => linePath(rows.map(([, x, y]) => [x, y]));

/** The mission's map, with what the robot knew and did at one moment. */
export class MapView {
  #session;
  #plan;
  #viewport;
  #coverage;
  #bounds;
  /** @type {Item[]} */
  #items = [];

  /**
   * @param {Session} session
   * @param {() => void} redraw
   * @param {(id: string | null) => void} select
   */
  constructor(session, redraw, select) {
    const { floor_map: floorMap = {}, zones = {}, home = [0, 0] } = session.mission;
    this.#session = session;
    this.#plan = new FloorPlan(floorMap);
    this.#coverage = new Coverage(session.coverageCell);
    const corners = [
      ...this.#plan.corners,
      ...Object.values(zones).flatMap(({ area }) => endsOf(area)),
      home,
    ];
    this.#bounds = boundsOf(corners, this.#plan.corners.length ? MARGIN_M : UNCHARTED_M);
    this.#viewport = new Viewport(redraw);
    this.#viewport.onTap = (point) => {
      const [nearest] = this.#items.toSorted((a, b) => distance(a.at, point) - distance(b.at, point));
      const isHit = nearest && distance(nearest.at, point) < PICK_PIXELS * this.#viewport.view.pixelM;
      select(isHit ? nearest.id : null);
    };
    byId("truth").onchange = redraw;
  }

  /**
   * @param {Scene} scene
   * @param {Overview} overview
   * @param {Fork | null} fork
   * @param {string | null} selected
   */
  draw(scene, overview, fork, selected) {
    const { mission, types } = this.#session;
    const walls = scene.walls ?? [];
    this.#viewport.bounds = boundsOf([...endsOf(this.#bounds), ...walls.flatMap(endsOf)]);
    const pen = this.#viewport.pen();
    this.#coverage.draw(pen, overview.covered, scene.t);
    pen.grid();
    this.#plan.draw(pen);
    pen.stroke(segmentsPath(walls), COLOURS.wall, 1.75);
    this.#drawMission(pen);

    const trail = until(overview.trail, scene.t);
    pen.stroke(trackPath(trail), `${COLOURS.robot}38`, 1);
    pen.stroke(
      trackPath(trail.slice(countUntil(trail, scene.t - RECENT_TRAIL_S))),
      `${COLOURS.robot}aa`,
      1.5,
    );
    if (fork) MapView.#drawFork(pen, fork, overview.trail, scene.t);
    pen.stroke(linePath(scene.path ?? []), COLOURS.good, 2, [5, 5]);
    byId("truth-label").hidden = !scene.truePose;
    const withTruth = scene.truePose && inputById("truth").checked;
    if (withTruth) drawTruth(pen, scene, mission.robot, types);
    drawSenses(pen, scene, mission.robot);
    drawRobot(pen, scene, mission.robot);
    this.#drawItems(pen, scene, overview, selected);
    pen.finish();

    showLegend([
      ...types.map((type) => /** @type {[string, string, string]} */ ([type, "dot", typeColour(type)])),
      ["track", "line", COLOURS.robot],
      ["fork's track", "line", COLOURS.fork, fork],
      ["route", "dashes", COLOURS.good],
      ["sonar", "dot", COLOURS.warn],
      ["laser", "dot", COLOURS.laser, scene.laser?.length],
      ["floor seen", "patch", "#2a5665"],
      ["place", "diamond", COLOURS.place, this.#plan.hasPlaces || Object.keys(mission.places ?? {}).length],
      ["room", "box", COLOURS.room, Object.keys(mission.rooms ?? {}).length],
      ["forbidden or unexplored", "box", COLOURS.bad, this.#plan.hasForbidden],
      ["true thing", "ring", COLOURS.wall, withTruth],
      ["true obstacle", "box", COLOURS.faint, withTruth && scene.obstacles?.length],
    ]);
  }

  /** @param {Pen} pen */
  #drawMission(pen) {
    const { zones = {}, rooms = {}, places = {}, home, dock, spellings = {} } = this.#session.mission;
    for (const [name, area] of Object.entries(rooms)) drawRoom(pen, spelt(name, spellings), area);
    this.#plan.drawPlaces(pen, spellings, ["home", ...(dock ? ["dock"] : []), ...Object.keys(places)]);
    for (const [name, at] of Object.entries(places)) drawPlace(pen, spelt(name, spellings), at);
    if (home) drawStation(pen, "home", home);
    if (dock) drawStation(pen, "dock", dock);
    for (const [name, { area, takes }] of Object.entries(zones))
      drawZone(pen, spelt(name, spellings), area, takes);
  }

  /**
   * Draws both tracks whole from where they part, and where the fork's robot is at this moment.
   * @param {Pen} pen
   * @param {Fork} fork
   * @param {TimedPoint[]} original
   * @param {number} time
   */
  static #drawFork(pen, { seconds, trail }, original, time) {
    pen.stroke(trackPath(original.slice(countUntil(original, seconds))), `${COLOURS.robot}cc`, 1.5);
    pen.stroke(trackPath(trail), `${COLOURS.fork}cc`, 1.5);
    const [, ...here] = trail[countUntil(trail, time) - 1] ?? [];
    if (!here.length) return;
    pen.fill(pen.dot(here, 6), COLOURS.fork);
    pen.label("fork", here, COLOURS.fork);
  }

  /**
   * @param {Pen} pen
   * @param {Scene} scene
   * @param {Overview} overview
   * @param {string | null} selected
   */
  #drawItems(pen, { t, pose, litter = [] }, overview, selected) {
    const known = new Map(litter.map(([id, , x, y]) => [id, [x, y]]));
    const items = itemsAt(overview, t).filter(({ id }) => known.has(id) || id === selected);
    this.#items = items.map((item) => ({
      ...item,
      at: known.get(item.id) ?? (item.isCarried && pose ? pose : item.at),
    }));
    for (const { id, type, at, isCounted, isDelivered } of this.#items) {
      if (known.has(id)) pen.fill(pen.dot(at, 4), typeColour(type));
      if (id === selected) pen.stroke(pen.dot(at, 11), COLOURS.text, 2);
      if (id === selected || (isCounted && !isDelivered))
        pen.label(id, at, typeColour(type), id === selected ? 12 : 7);
    }
  }
}
