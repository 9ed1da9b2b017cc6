import { reasonOf } from "../shared/api.js";
import { buttonById, byId, element, showList, showText } from "../shared/dom.js";
import { clockText } from "../shared/words.js";

/** @import { Api } from "../shared/api.js" */

const FORK_POLL_MS = 400;

/** Runs the session again from a moment, with the RAP files as they are saved now, and follows that run. */
export class Forking {
  /** @type {Fork | null} */
  fork = null;
  #api;
  #redraw;
  #refusal = "";
  #timer = 0;

  /**
   * @param {Api} api
   * @param {() => void} redraw
   */
  constructor(api, redraw) {
    this.#api = api;
    this.#redraw = redraw;
  }

  /** @param {number} seconds */
  start(seconds) {
    return this.#follow(this.#api.post("fork", { seconds }));
  }

  /** Finds the fork that was made before the page was loaded, if there is one. */
  resume() {
    return this.#follow(this.#api.get("fork"));
  }

  /** @param {Overview} overview */
  show({ live, mayCommand, fork: options }) {
    const { fork } = this;
    buttonById("fork-here").hidden = !(options && mayCommand && !live);
    const raps = options?.raps.length
      ? `with ${options.raps.join(" and ")} as saved now`
      : "with the logged RAPs. To try an edit, open the log with `replay LOG --raps PATH --console`";
    showText("fork-words", `"Fork from here" runs this session again from the moment on show, ${raps}.`);
    const problem = this.#refusal || fork?.problem;
    byId("fork-status").className = `notice ${problem ? "bad" : fork?.isRunning ? "warn" : "good"}`;
    showText("fork-status", problem || (fork ? Forking.#statusOf(fork) : ""));
    showText("fork-lines", fork?.lines?.join("\n") ?? "");
    showList("fork-results", fork?.results ?? [], ({ side, text, tone, seconds }) => {
      const result = `${text}${seconds ? `, in ${clockText(seconds, 0)}` : ""}`;
      return element("div", `wide ${tone}`, element("dt", "", side), element("dd", "", result));
    });
  }

  /** @param {Fork} fork */
  static #statusOf({ seconds, log, isRunning, isEstimate, trail }) {
    const name = `The fork from ${clockText(seconds)}${isEstimate ? ", an estimate in the simulator," : ""}`;
    if (!isRunning) return `${name} has ended. Its log is ${log}.`;
    return `${name} ${trail.length ? `has reached ${clockText(trail[trail.length - 1][0], 0)}` : "is starting"}.`;
  }

  /** @param {Promise<Fork | null>} request */
  async #follow(request) {
    try {
      [this.fork, this.#refusal] = [await request, ""];
    } catch (error) {
      this.#refusal = `The fork failed: ${reasonOf(error)}`;
    }
    clearTimeout(this.#timer);
    if (this.fork?.isRunning) this.#timer = setTimeout(() => this.resume(), FORK_POLL_MS);
    this.#redraw();
  }
}
