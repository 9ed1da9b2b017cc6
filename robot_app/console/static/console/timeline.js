import { COLOURS, FONT, typeColour } from "../shared/colours.js";
import { byId, canvasById, freshContext, inputById } from "../shared/dom.js";
import { clockText } from "../shared/words.js";
import { eventFilter, failuresOf } from "./history.js";

const RULER_STEPS_S = [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 86400];
const THUMB_PIXELS = 3;
const SNAP_PIXELS = { mouse: 5, finger: 12 };
const notableOf = eventFilter(([, kind]) => ["operator", "ending", "say", "ask"].includes(kind));

/** @typedef {{seconds: number, text: string, colour: string}} Tick */

/** The whole session at a glance: a band for each thing carried, and a tick for each failure or order. */
export class Timeline {
  /** @type {Tick[]} */
  #ticks = [];
  #end = 0;
  #scrub = inputById("scrub");

  /** @param {(time: number) => void} seek */
  constructor(seek) {
    const scrub = this.#scrub;
    /** @type {{x: number, tick: Tick | undefined} | null} */
    let press = null;
    scrub.onpointerdown = (event) => (press = { x: event.offsetX, tick: this.#tickNear(event) });
    scrub.onpointermove = (event) => {
      if (press && Math.abs(event.offsetX - press.x) > THUMB_PIXELS) press = null;
      this.#showTip(event);
    };
    scrub.oninput = () => seek(press?.tick?.seconds ?? scrub.valueAsNumber);
    scrub.onpointerup = () => press?.tick && seek(press.tick.seconds);
    for (const type of ["click", "keydown"]) scrub.addEventListener(type, () => (press = null));
    scrub.onpointerleave = () => (byId("tip").hidden = true);
  }

  /**
   * @param {number} time
   * @param {Overview} overview
   * @param {Fork | null} fork
   * @param {string | null} selected The id of the item whose story is marked.
   */
  draw(time, overview, fork, selected) {
    const end = overview.end ?? 0;
    this.#end = end;
    this.#ticks = Timeline.#ticksOf(overview, fork);
    Object.assign(this.#scrub, { max: end, value: time, ariaValueText: clockText(time) });
    const { context, width } = freshContext(canvasById("marks"));
    /** @type {(colour: string, fromS: number, toS: number, top: number, height: number) => void} */
    const paint = (colour, fromS, toS, top, height) => {
      const [left, right] = [this.#across(fromS), this.#across(toS)];
      Object.assign(context, { fillStyle: colour }).fillRect(left - 1, top, right - left + 2, height);
    };
    paint(COLOURS.panel, 0, end, 2, 26);
    paint("#1f2c3f", 0, time, 2, 26);

    const stepS = RULER_STEPS_S.find((seconds) => this.#across(seconds) > 60) ?? end;
    context.font = `10px ${FONT}`;
    for (let seconds = 0; end && this.#across(seconds) < width - 30; seconds += stepS) {
      paint(COLOURS.line, seconds, seconds, 28, 5);
      context.fillStyle = COLOURS.faint;
      context.fillText(clockText(seconds, 0), this.#across(seconds) - 1, 43);
    }
    overview.carries.forEach(([seconds, type], index) => {
      if (type !== null) paint(typeColour(type), seconds, overview.carries[index + 1]?.[0] ?? end, 17, 8);
    });
    for (const [seconds, id] of overview.steps)
      if (id === selected) paint(COLOURS.text, seconds, seconds, 15, 13);
    for (const { seconds, colour } of this.#ticks.toReversed()) paint(colour, seconds, seconds, 5, 9);
  }

  /**
   * Of ticks at one moment, the first matters most.
   * @param {Overview} overview
   * @param {Fork | null} fork
   * @returns {Tick[]}
   */
  static #ticksOf(overview, fork) {
    const { divergence } = overview;
    const colours = new Map([
      ["operator", COLOURS.warn],
      ["ending", COLOURS.text],
    ]);
    return [
      ...(divergence
        ? [{ seconds: divergence.seconds, text: "the replay diverges", colour: COLOURS.fork }]
        : []),
      ...(fork ? [{ seconds: fork.seconds, text: "the fork begins", colour: COLOURS.fork }] : []),
      ...failuresOf(overview).map(([seconds, , text]) => ({ seconds, text, colour: COLOURS.bad })),
      ...notableOf(overview).map(([seconds, kind, text]) => {
        return { seconds, text, colour: colours.get(kind) ?? COLOURS.robot };
      }),
    ];
  }

  /** @param {number} seconds */
  #across(seconds) {
    return THUMB_PIXELS / 2 + (seconds / (this.#end || 1)) * (this.#scrub.clientWidth - THUMB_PIXELS);
  }

  /** @param {PointerEvent} event */
  #tickNear({ offsetX, pointerType }) {
    let [nearest, pixels] = [-1, pointerType === "touch" ? SNAP_PIXELS.finger : SNAP_PIXELS.mouse];
    this.#ticks.forEach(({ seconds }, index) => {
      const away = Math.abs(this.#across(seconds) - offsetX);
      if (away < pixels) [nearest, pixels] = [index, away];
    });
    return nearest < 0 ? undefined : this.#ticks[nearest];
  }

  /** @param {PointerEvent} event */
  #showTip(event) {
    const [tip, tick, width] = [byId("tip"), this.#tickNear(event), this.#scrub.clientWidth];
    const time = Math.max(0, Math.min(1, event.offsetX / width)) * this.#end;
    tip.hidden = false;
    tip.textContent = tick ? `${clockText(tick.seconds)}  ${tick.text}` : clockText(time);
    tip.style.left = `${Math.max(0, Math.min(event.offsetX - tip.offsetWidth / 2, width - tip.offsetWidth))}px`;
  }
}
