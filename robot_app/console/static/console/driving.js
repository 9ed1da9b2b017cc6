import { buttonById, byId, isTyping } from "../shared/dom.js";
import { guardAgainstSlips } from "./controls.js";

/** @import { Controls } from "./controls.js" */
/** @import { Log } from "./log.js" */

const SPEED_M_S = 0.3;
const REVERSE_M_S = 0.15;
const TURN_DEG_S = 35;
const REPEAT_MS = 100;

/**
 * Keys go by their place on the keyboard, whatever its language.
 * @type {Record<string, string | undefined>}
 */
const DRIVING_KEYS = {
  KeyW: "ahead",
  KeyS: "back",
  KeyA: "left",
  KeyD: "right",
  ArrowUp: "ahead",
  ArrowDown: "back",
  ArrowLeft: "left",
  ArrowRight: "right",
};
const DIRECTIONS = ["ahead", "back", "left", "right"];

/** Drives the robot only while a key or button is held. Each order lasts a moment, so silence stops it too. */
export class HandDriving {
  /**
   * The direction of each key or pointer that is down.
   * @type {Map<string | number, string>}
   */
  #held = new Map();
  #isSending = false;
  #hasNews = false;
  #log;
  #controls;

  /**
   * @param {Log} log
   * @param {Controls} controls
   * @param {() => void} goLive
   */
  constructor(log, controls, goLive) {
    this.#log = log;
    this.#controls = controls;
    byId("take-over").onclick = () => {
      goLive();
      this.#send();
    };
    guardAgainstSlips(byId("hand-back")).onclick = () => {
      this.#held.clear(); // or its next repeat would take the wheels again
      controls.send({ type: "order", kind: "hand-back" });
    };
    const press = (/** @type {string | number} */ what, /** @type {string} */ direction) => {
      if (!this.#mayDrive) return;
      goLive();
      this.#held.set(what, direction);
      this.#send();
    };
    const release = (/** @type {string | number} */ what) => this.#held.delete(what) && this.#send();
    for (const direction of DIRECTIONS) {
      const button = byId(`drive-${direction}`);
      button.onpointerdown = (event) => event.button === 0 && press(event.pointerId, direction);
      button.onpointerup =
        button.onpointerleave =
        button.onpointercancel =
          (event) => release(event.pointerId);
      button.oncontextmenu = (event) => event.preventDefault(); // a long touch would open it
    }
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      const direction = DRIVING_KEYS[event.code];
      // The page is never told that a key was released while one of these was down.
      if (event.metaKey || event.ctrlKey || event.altKey) return this.#letGo();
      if (!direction || byId("pad").hidden || isTyping(event)) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) press(event.code, direction);
    };
    addEventListener("keydown", onKey, { capture: true });
    addEventListener("keyup", (event) => release(event.code), { capture: true });
    addEventListener("contextmenu", (event) => event.defaultPrevented || this.#letGo());
    for (const type of ["blur", "visibilitychange"]) addEventListener(type, () => this.#letGo());
    setInterval(() => this.#held.size && this.#send(), REPEAT_MS);
  }

  show() {
    const { live, mayCommand, byHand } = this.#log.overview;
    byId("take-over").hidden = !(live && mayCommand && !byHand);
    byId("pad").hidden = !(live && mayCommand && byHand);
    // After a stop or a gap in the news, a key that is still down must be pressed anew.
    if (!(this.#mayDrive && byHand)) this.#letGo();
    buttonById("take-over").disabled = !this.#mayDrive;
    buttonById("hand-back").disabled = !this.#controls.mayRelease;
    for (const direction of DIRECTIONS) {
      buttonById(`drive-${direction}`).disabled = !this.#mayDrive;
      byId(`drive-${direction}`).classList.toggle("held", this.#isHeld(direction));
    }
  }

  get #mayDrive() {
    const { live, hold, question } = this.#log.overview;
    return Boolean(live) && this.#controls.mayRelease && !hold && !question;
  }

  /** @param {string} direction */
  #isHeld(direction) {
    return [...this.#held.values()].includes(direction);
  }

  #letGo() {
    if (!this.#held.size) return;
    this.#held.clear();
    if (this.#log.overview.byHand) this.#send();
  }

  /** One order is on its way at a time, so that none can overtake the one that stops the robot. */
  async #send() {
    this.#hasNews = true;
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.#hasNews) {
      this.#hasNews = false;
      const [ahead, back, left, right] = DIRECTIONS.map((direction) => Number(this.#isHeld(direction)));
      await this.#controls.send({
        type: "drive",
        speed_m_s: ahead === back ? 0 : ahead * SPEED_M_S - back * REVERSE_M_S,
        turn_deg_s: (left - right) * TURN_DEG_S,
        seen_s: this.#log.overview.end,
      });
    }
    this.#isSending = false;
  }
}
