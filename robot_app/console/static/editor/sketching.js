import { boundsOf, distance } from "../shared/shapes.js";
import { degrees } from "../shared/words.js";
import { isArea, isPose } from "./kinds.js";

/** @import { Viewport } from "../shared/viewport.js" */
/** @import { Layout } from "./layout.js" */

const STEP_M = 0.05;
const STEP_DEG = 5;
const TAPPED_SIDE_M = 1.2;
const GRAB_PIXELS = 12;
const HEADING_PIXELS = 40;

/** @param {number} metres */
const snapped = (metres) => Number((Math.round(metres / STEP_M) * STEP_M).toFixed(2)) || 0;

/**
 * @param {number[]} corner
 * @param {number[]} opposite
 */
function areaBetween(corner, opposite) {
  const [west, south, east, north] = boundsOf([corner, opposite]);
  return [west, south, Math.max(east, snapped(west + STEP_M)), Math.max(north, snapped(south + STEP_M))];
}

/**
 * @param {number[]} from
 * @param {number[]} to
 */
function poseFacing([x, y], to) {
  return [x, y, Math.round(degrees(Math.atan2(to[1] - y, to[0] - x)) / STEP_DEG) * STEP_DEG || 0];
}

/**
 * Where a selected shape can be pulled: an area's corners in turn, or the tip of a heading.
 * @param {Shape} shape
 * @param {number} pixelM
 */
export function handlesOf({ kind, numbers }, pixelM) {
  if (isArea(kind)) return [0, 1, 2, 3].map((n) => [numbers[n % 3 ? 2 : 0], numbers[n < 2 ? 1 : 3]]);
  if (!isPose(kind)) return [];
  const [radians, lengthM] = [(numbers[2] * Math.PI) / 180, HEADING_PIXELS * pixelM];
  return [[numbers[0] + lengthM * Math.cos(radians), numbers[1] + lengthM * Math.sin(radians)]];
}

/** Turns taps and drags on the map into changes of the layout. */
export class Sketching {
  /**
   * What a drag or a tap adds. With null they select, move and resize.
   * @type {ShapeKind | null}
   */
  tool = null;
  /**
   * The shape under the pointer during a drag, and the index of the one that it will replace.
   * @type {{shape: Shape, index: number | null} | null}
   */
  sketch = null;
  #layout;
  #viewport;
  #types;
  #redraw;

  /**
   * @param {Layout} layout
   * @param {Viewport} viewport
   * @param {string[]} types
   * @param {() => void} redraw
   */
  constructor(layout, viewport, types, redraw) {
    this.#layout = layout;
    this.#viewport = viewport;
    this.#types = types;
    this.#redraw = redraw;
    viewport.onTap = (point) => this.#tap(point);
    viewport.onGrab = (point) =>
      this.tool ? this.#drawNew(this.tool, point.map(snapped)) : this.#grab(point);
  }

  /** @param {number[]} point */
  #tap(point) {
    if (!this.tool) return this.#layout.select(this.#shapeAt(point));
    const [x, y] = point.map(snapped);
    const square = boundsOf([[x, y]], TAPPED_SIDE_M / 2).map(snapped);
    this.#add(this.tool, isArea(this.tool) ? square : isPose(this.tool) ? [x, y, 0] : [x, y]);
  }

  /**
   * @param {ShapeKind} kind
   * @param {number[]} numbers
   */
  #add(kind, numbers) {
    this.tool = null;
    this.#layout.add(kind, numbers, this.#types);
  }

  /**
   * @param {ShapeKind} kind
   * @param {number[]} from
   */
  #drawNew(kind, from) {
    return this.#drag({ kind, numbers: from, name: "", takes: [], origin: null }, null, (to) => {
      if (isPose(kind)) return poseFacing(from, to);
      return isArea(kind) ? areaBetween(from, to.map(snapped)) : to.map(snapped);
    });
  }

  /**
   * A room moves only once it is selected, since a drag on it is more often meant for the map.
   * @param {number[]} from
   */
  #grab(from) {
    const { shapes, selected } = this.#layout;
    const { pixelM } = this.#viewport.view;
    const handles = selected === null ? [] : handlesOf(shapes[selected], pixelM);
    const [pulled] = handles.toSorted((one, other) => distance(one, from) - distance(other, from));
    if (selected !== null && pulled && distance(pulled, from) < GRAB_PIXELS * pixelM) {
      const [shape, opposite] = [shapes[selected], handles[(handles.indexOf(pulled) + 2) % 4]];
      return this.#drag(shape, selected, (to) =>
        isPose(shape.kind) ? poseFacing(shape.numbers, to) : areaBetween(opposite, to.map(snapped)),
      );
    }
    const index = this.#shapeAt(from);
    if (index === null || (shapes[index].kind === "rooms" && index !== selected)) return null;
    const shape = shapes[index];
    return this.#drag(shape, index, (to) =>
      shape.numbers.map((number, position) => {
        const shiftM =
          position === 2 && isPose(shape.kind) ? 0 : snapped(to[position % 2] - from[position % 2]);
        return Number((number + shiftM).toFixed(6));
      }),
    );
  }

  /**
   * @param {Shape} shape
   * @param {number | null} index
   * @param {(to: number[]) => number[]} numbersAt
   * @returns {Drag}
   */
  #drag(shape, index, numbersAt) {
    const show = (/** @type {typeof this.sketch} */ sketch) => {
      this.sketch = sketch;
      this.#redraw();
    };
    return {
      move: (to) => show({ shape: { ...shape, numbers: numbersAt(to) }, index }),
      cancel: () => show(null),
      end: () => {
        const numbers = this.sketch?.shape.numbers;
        this.sketch = null;
        if (numbers && index === null) this.#add(shape.kind, numbers);
        else if (numbers && index !== null) this.#layout.change(index, { numbers });
      },
    };
  }

  /**
   * The smallest shape at a point, so that one inside another can be picked.
   * @param {number[]} point
   */
  #shapeAt(point) {
    const reachM = GRAB_PIXELS * this.#viewport.view.pixelM;
    let [found, smallestM2] = [-1, Infinity];
    this.#layout.shapes.forEach(({ kind, numbers }, index) => {
      const [west, south, east, north] = isArea(kind) ? numbers : boundsOf([numbers]);
      const nearest = [Math.max(west, Math.min(point[0], east)), Math.max(south, Math.min(point[1], north))];
      const areaM2 = (east - west) * (north - south);
      const isNear = distance(nearest, point) < (isArea(kind) ? reachM / 3 : reachM);
      if (isNear && areaM2 < smallestM2) [found, smallestM2] = [index, areaM2];
    });
    return found < 0 ? null : found;
  }
}
