import { COLOURS } from "../shared/colours.js";
import { contextOf } from "../shared/dom.js";
import { boundsOf } from "../shared/shapes.js";
import { countUntil } from "./history.js";

/** @import { Pen } from "../shared/pen.js" */

const SPARE_CELLS = 50;

/** The floor that the camera has seen: one pixel a cell, painted once as time goes forward. */
export class Coverage {
  #picture = document.createElement("canvas");
  #corner = [0, 0];
  #painted = 0;
  #cellM;

  /** @param {number} cellM */
  constructor(cellM) {
    this.#cellM = cellM;
  }

  /**
   * @param {Pen} pen
   * @param {TimedPoint[]} cells
   * @param {number} time
   */
  draw(pen, cells, time) {
    const [count, picture] = [countUntil(cells, time), this.#picture];
    if (!count) return;
    const isOutside = (/** @type {TimedPoint} */ cell) => {
      const [column, row] = this.#pixelOf(cell);
      return column < 0 || row < 0 || column >= picture.width || row >= picture.height;
    };
    if (!this.#painted || count < this.#painted || cells.slice(this.#painted, count).some(isOutside)) {
      this.#clear(cells);
    }
    const paint = Object.assign(contextOf(picture), { fillStyle: COLOURS.seen });
    for (const cell of cells.slice(this.#painted, count)) paint.fillRect(...this.#pixelOf(cell), 1, 1);
    this.#painted = count;
    const [left, bottom] = this.#corner;
    pen.context.imageSmoothingEnabled = false;
    pen.context.drawImage(picture, left, bottom, picture.width * this.#cellM, picture.height * this.#cellM);
  }

  /** @param {TimedPoint[]} cells */
  #clear(cells) {
    const centres = cells.map(([, x, y]) => [x, y]);
    const [left, bottom, right, top] = boundsOf(centres, (SPARE_CELLS + 0.5) * this.#cellM);
    this.#picture.width = Math.round((right - left) / this.#cellM);
    this.#picture.height = Math.round((top - bottom) / this.#cellM);
    [this.#corner, this.#painted] = [[left, bottom], 0];
  }

  /**
   * @param {TimedPoint} cell
   * @returns {[number, number]}
   */
  #pixelOf([, x, y]) {
    return [Math.floor((x - this.#corner[0]) / this.#cellM), Math.floor((y - this.#corner[1]) / this.#cellM)];
  }
}
