import { byId, isTyping, selectById } from "../shared/dom.js";
import { countUntil, failuresOf } from "./history.js";

/** @import { Log } from "./log.js" */

const JUMP_S = 10;
const LONGEST_TICK_MS = 250;

/** Which moment is on show: parked, playing, or following the end of a live log. */
export class Playhead {
  time = 0;
  isFollowing = false;
  isPlaying = false;
  /** Whether the operator, or the address, has chosen a moment. */
  wasMoved = false;
  #log;
  #redraw;
  #lastTickMs = 0;
  #nextTick = 0;
  #stepping = Promise.resolve();

  /**
   * @param {Log} log
   * @param {() => void} redraw
   */
  constructor(log, redraw) {
    this.#log = log;
    this.#redraw = redraw;
    byId("play").onclick = () => this.#togglePlay();
    byId("back").onclick = () => this.#step(-1);
    byId("forward").onclick = () => this.#step(1);
    byId("previous-failure").onclick = () => this.#goToFailure(-1);
    byId("next-failure").onclick = () => this.#goToFailure(1);
    byId("follow").onclick = this.follow;
    document.onkeydown = (event) => this.#key(event);
  }

  /** Parks the view at a moment. */
  goTo = (/** @type {number} */ time) => {
    this.isPlaying = false;
    this.seek(time);
  };

  seek = (/** @type {number} */ time) => {
    this.time = Math.max(0, Math.min(time, this.#end));
    [this.isFollowing, this.wasMoved] = [false, true];
    this.#redraw();
  };

  follow = () => {
    this.goTo(Infinity);
    this.isFollowing = Boolean(this.#log.overview.live);
  };

  /** Call it whenever the log has been refreshed. */
  catchUp() {
    const { live, divergence } = this.#log.overview;
    if (!this.wasMoved && live) this.follow();
    else if (!this.wasMoved && divergence) this.goTo(divergence.seconds);
    if (this.isFollowing) this.time = this.#end;
    this.isFollowing &&= Boolean(live);
  }

  /**
   * The time of the next (+1) or previous (-1) failure, if there is one.
   * @param {number} direction
   * @returns {number | undefined}
   */
  failureTowards(direction) {
    const failures = failuresOf(this.#log.overview);
    const index =
      direction > 0 ? countUntil(failures, this.time) : countUntil(failures, this.time - 1e-3) - 1;
    return failures[index]?.[0];
  }

  get #end() {
    return this.#log.overview.end ?? 0;
  }

  #togglePlay() {
    this.isPlaying = !this.isPlaying && !this.isFollowing;
    this.#lastTickMs = performance.now();
    this.seek(this.isPlaying && this.time >= this.#end && !this.#log.overview.live ? 0 : this.time);
    cancelAnimationFrame(this.#nextTick);
    this.#tick();
  }

  #tick = () => {
    if (!this.isPlaying) return;
    const [nowMs, rate] = [performance.now(), Number(selectById("rate").value)];
    this.seek(this.time + (Math.min(nowMs - this.#lastTickMs, LONGEST_TICK_MS) / 1000) * rate);
    this.#log.prefetch(this.time + rate / 2);
    this.#lastTickMs = nowMs;
    if (this.time >= this.#end) this.follow();
    this.#nextTick = requestAnimationFrame(this.#tick);
  };

  /**
   * Steps wait for each other, so that none is lost while a segment loads.
   * @param {number} direction
   */
  #step(direction) {
    this.isPlaying = this.isFollowing = false;
    const step = async () => this.goTo(await this.#log.neighbour(this.time, direction));
    this.#stepping = this.#stepping.then(step).catch(this.#redraw);
  }

  /** @param {number} direction */
  #goToFailure(direction) {
    const time = this.failureTowards(direction);
    if (time !== undefined) this.goTo(time);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { key, target, shiftKey } = event;
    const pressesButton =
      key === " " && target instanceof Element && target.matches("button:not(.guarded), summary");
    if (isTyping(event) || pressesButton || event.altKey || event.metaKey || event.ctrlKey) return;
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (direction && shiftKey) this.seek(this.time + JUMP_S * direction);
    else if (direction) this.#step(direction);
    else if (key === " ") this.#togglePlay();
    else if (key === "Home") this.goTo(0);
    else if (key === "End") this.follow();
    else if (key.toLowerCase() === "n") this.#goToFailure(1);
    else if (key.toLowerCase() === "p") this.#goToFailure(-1);
    else return;
    event.preventDefault();
  }
}
