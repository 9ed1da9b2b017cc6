import { byId, canvasById, showText } from "./dom.js";
import { Pen } from "./pen.js";
import { distance } from "./shapes.js";
import { placeText } from "./words.js";

const FINEST_PIXEL_M = 0.002;
const AXES_PIXELS = 44;
const TAP_PIXELS = 5;
const KEY_PAN_PIXELS = 60;
const ZOOM_STEP = 1.5;

/** @type {Record<string, number[] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** Which part of the map is on show. A mouse, fingers and the keyboard all move it. */
export class Viewport {
  /** The area that "fit" shows. */
  bounds = [0, 0, 1, 1];
  /** @type {(point: number[]) => void} */
  onTap = () => {};
  /**
   * May take a drag that would otherwise move the map.
   * @type {(point: number[]) => Drag | null}
   */
  onGrab = () => null;

  canvas = canvasById("map");
  #redraw;
  /** @type {{centre: number[], pixelM: number} | null} */
  #moved = null;
  /** @type {Map<number, number[]>} */
  #pointers = new Map();
  /** @type {Drag | null} */
  #drag = null;
  /** @type {number[] | null} */
  #tapAt = null;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.#redraw = redraw;
    const { canvas } = this;
    new ResizeObserver(redraw).observe(canvas);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#zoom(Math.exp(-event.deltaY / 400), this.#offset(event));
    };
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#release(event);
    canvas.onpointerleave = () => showText("pointer", "");
    canvas.ondblclick = byId("fit").onclick = () => this.#look(null);
    canvas.onkeydown = (event) => this.#key(event);
    byId("zoom-in").onclick = () => this.#zoom(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.#zoom(1 / ZOOM_STEP);
  }

  get view() {
    return this.#moved ?? this.#fitted();
  }

  pen() {
    return new Pen(this.canvas, this.view.centre, this.view.pixelM);
  }

  #fitted() {
    const [left, bottom, right, top] = this.bounds;
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const room = [width - AXES_PIXELS, height - AXES_PIXELS / 2].map((pixels) => Math.max(pixels, 1));
    const pixelM = Math.max((right - left) / room[0], (top - bottom) / room[1]);
    return { centre: [(left + right) / 2, (bottom + top) / 2], pixelM };
  }

  /** @param {{centre: number[], pixelM: number} | null} view */
  #look(view) {
    this.#moved = view;
    this.canvas.classList.toggle("zoomed", Boolean(view));
    this.#redraw();
  }

  /**
   * Where an event is, in pixels east and north of the middle.
   * @param {MouseEvent} event
   */
  #offset({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [clientX - left - width / 2, top + height / 2 - clientY];
  }

  /** @param {number[]} offset */
  #onMap(offset) {
    const { centre, pixelM } = this.view;
    return centre.map((metres, axis) => metres + offset[axis] * pixelM);
  }

  /**
   * Magnifies the map by `factor`, and brings what was at the offset `from` to the offset `to`.
   * @param {number} factor
   */
  #zoom(factor, from = [0, 0], to = from) {
    const pixelM = Math.min(2 * this.#fitted().pixelM, Math.max(FINEST_PIXEL_M, this.view.pixelM / factor));
    this.#look({ centre: this.#onMap(from).map((metres, axis) => metres - to[axis] * pixelM), pixelM });
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button > 1) return;
    const offset = this.#offset(event);
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, offset);
    const isAlone = this.#pointers.size === 1 && event.button === 0;
    this.#drag?.cancel();
    this.#drag = isAlone ? this.onGrab(this.#onMap(offset)) : null;
    this.#tapAt = isAlone ? offset : null;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [now, before] = [this.#offset(event), this.#pointers.get(event.pointerId)];
    showText("pointer", `${placeText(this.#onMap(now))} m`);
    if (!before || (this.#tapAt && distance(now, this.#tapAt) < TAP_PIXELS)) return;
    this.#tapAt = null;
    this.#pointers.set(event.pointerId, now);
    const other = [...this.#pointers.values()].find((each) => each !== now);
    if (this.#drag) this.#drag.move(this.#onMap(now));
    else if (!other) this.#zoom(1, before, now);
    else {
      const [from, to] = [before, now].map(([x, y]) => [(x + other[0]) / 2, (y + other[1]) / 2]);
      this.#zoom(distance(now, other) / distance(before, other) || 1, from, to);
    }
  }

  /** @param {PointerEvent} event */
  #release(event) {
    this.#pointers.delete(event.pointerId);
    const [drag, tapAt, isLifted] = [this.#drag, this.#tapAt, event.type === "pointerup"];
    this.#drag = this.#tapAt = null;
    if (isLifted && !tapAt) drag?.end();
    else drag?.cancel();
    if (isLifted && tapAt) this.onTap(this.#onMap(tapAt));
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) this.#zoom(1, [arrow[0] * KEY_PAN_PIXELS, arrow[1] * KEY_PAN_PIXELS], [0, 0]);
    else if (event.key === "+" || event.key === "=") this.#zoom(ZOOM_STEP);
    else if (event.key === "-") this.#zoom(1 / ZOOM_STEP);
    else if (event.key === "0") this.#look(null);
    else if (event.key === "Enter") this.onTap(this.view.centre);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
