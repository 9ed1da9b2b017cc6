import { COLOURS, FONT } from "./colours.js";
import { contextOf, freshContext } from "./dom.js";
import { segmentsPath } from "./shapes.js";

const GRID_STEPS_M = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200];
const GRID_PIXELS = 36;
const LABEL_PIXELS = 13;

/** @typedef {{text: string, at: number[], colour: string, gap: number}} Label */

/** One drawing of a map. Shapes are in metres with y north; widths of lines and dots are in pixels. */
export class Pen {
  /** @type {Label[]} */
  #labels = [];
  /** @type {{x: number, y: number, half: number}[]} */
  #taken = [];
  #centre;
  #size;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number[]} centre
   * @param {number} pixelM
   */
  constructor(canvas, centre, pixelM) {
    const { context, width, height } = freshContext(canvas);
    this.context = context;
    this.pixelM = pixelM;
    this.#centre = centre;
    this.#size = [width, height];
    context.save();
    context.translate(width / 2, height / 2);
    context.scale(1 / pixelM, -1 / pixelM);
    context.translate(-centre[0], -centre[1]);
    context.lineJoin = context.lineCap = "round";
  }

  /**
   * @param {Path2D} path
   * @param {string} colour
   * @param {number} pixels
   * @param {number[]} dashes
   */
  stroke(path, colour, pixels, dashes = []) {
    this.context.setLineDash(dashes.map((length) => length * this.pixelM));
    Object.assign(this.context, { strokeStyle: colour, lineWidth: pixels * this.pixelM }).stroke(path);
  }

  /**
   * @param {Path2D} path
   * @param {string | CanvasGradient} colour
   * @param {CanvasFillRule} rule
   */
  fill(path, colour, rule = "nonzero") {
    Object.assign(this.context, { fillStyle: colour }).fill(path, rule);
  }

  /**
   * @param {number[]} point
   * @param {number} pixels
   */
  dot([x, y], pixels) {
    const path = new Path2D();
    path.arc(x, y, pixels * this.pixelM, 0, 2 * Math.PI);
    return path;
  }

  /**
   * @param {number[]} pose
   * @param {() => void} draw
   */
  atPose([x, y, heading], draw) {
    this.context.save();
    this.context.translate(x, y);
    this.context.rotate(heading);
    draw();
    this.context.restore();
  }

  /**
   * Draws by way of a spare canvas, which is painted again only when the view has changed.
   * @param {HTMLCanvasElement} layer
   * @param {() => void} draw
   */
  keptOn(layer, draw) {
    const { context } = this;
    const { width, height } = context.canvas;
    const view = `${width} ${height} ${context.getTransform()}`;
    if (!width || !height) return;
    if (layer.dataset.view !== view) {
      layer.dataset.view = view;
      this.context = contextOf(Object.assign(layer, { width, height }));
      this.context.setTransform(context.getTransform());
      this.context.lineCap = context.lineCap;
      draw();
      this.context = context;
    }
    context.save();
    context.resetTransform();
    context.drawImage(layer, 0, 0);
    context.restore();
  }

  /**
   * Asks for a name `gap` pixels from a point. The last names, like the last shapes, come out on top.
   * @param {string} text
   * @param {number[]} at
   * @param {string} colour
   */
  label(text, at, colour, gap = 7) {
    this.#labels.unshift({ text, at, colour, gap });
  }

  /**
   * Keeps names off a point.
   * @param {number[]} at
   */
  keepClear(at) {
    const [x, y] = this.#onScreen(at);
    this.#taken.push({ x, y, half: LABEL_PIXELS });
  }

  grid() {
    const [across, up] = [this.#ticks(0), this.#ticks(1)];
    const reachM = Math.max(...this.#size) * this.pixelM;
    const [x0, y0] = this.#centre;
    const lines = [
      ...across.map((x) => [x, y0 - reachM, x, y0 + reachM]),
      ...up.map((y) => [x0 - reachM, y, x0 + reachM, y]),
    ];
    this.stroke(segmentsPath(lines), "#ffffff09", 1);
  }

  /** Writes the names and the coordinates on top. The names are also the canvas's text, for screen readers. */
  finish() {
    const { context } = this;
    const [width, height] = this.#size;
    context.restore();
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    context.font = `10px ${FONT}`;
    for (const x of this.#ticks(0)) this.#write(`${x}`, this.#onScreen([x, 0])[0], height - 8, COLOURS.faint);
    for (const y of this.#ticks(1)) {
      const [, row] = this.#onScreen([0, y]);
      if (row < height - 20) this.#write(`${y}`, 13, row, COLOURS.faint);
    }
    context.font = `600 11px ${FONT}`;
    const placed = this.#taken;
    const written = [];
    for (const { text, at, colour, gap } of this.#labels) {
      const [x, y] = this.#onScreen(at);
      if (x < 0 || y < 0 || x > width || y > height) continue;
      const half = context.measureText(text).width / 2 + 2;
      const free = Pen.#placesRound(x, y, half, gap).find(
        ([column, row]) =>
          column >= half &&
          column <= width - half &&
          placed.every((p) => Math.abs(p.x - column) >= p.half + half || Math.abs(p.y - row) >= LABEL_PIXELS),
      );
      if (!free) continue; // it shows when the map is zoomed in
      placed.push({ x: free[0], y: free[1], half });
      written.push(text);
      this.#write(text, free[0], free[1], colour);
    }
    const names = written.join(", ");
    if (context.canvas.textContent !== names) context.canvas.textContent = names;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} half
   * @param {number} gap
   */
  static #placesRound(x, y, half, gap) {
    const [rise, side] = [gap + LABEL_PIXELS / 2, gap + half];
    return [
      [x, y - rise],
      [x, y + rise],
      [x + side, y],
      [x - side, y],
      [x, y - rise - LABEL_PIXELS],
      [x, y + rise + LABEL_PIXELS],
    ];
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {string} colour
   */
  #write(text, x, y, colour) {
    Object.assign(this.context, { strokeStyle: `${COLOURS.panel}d0`, lineWidth: 3, fillStyle: colour });
    this.context.strokeText(text, x, y);
    this.context.fillText(text, x, y);
  }

  /** @param {number[]} point */
  #onScreen([x, y]) {
    const [width, height] = this.#size;
    return [
      width / 2 + (x - this.#centre[0]) / this.pixelM,
      height / 2 - (y - this.#centre[1]) / this.pixelM,
    ];
  }

  /**
   * The round coordinates that are in view along x (0) or y (1).
   * @param {0 | 1} axis
   */
  #ticks(axis) {
    const stepM = GRID_STEPS_M.find((metres) => metres / this.pixelM >= GRID_PIXELS) ?? 500;
    const halfM = (this.#size[axis] / 2) * this.pixelM;
    const first = Math.ceil((this.#centre[axis] - halfM) / stepM);
    const count = Math.floor((this.#centre[axis] + halfM) / stepM) - first + 1;
    return Array.from({ length: count }, (_, index) => Number(((first + index) * stepM).toFixed(1)));
  }
}
