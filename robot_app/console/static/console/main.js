import { Refusal } from "../shared/api.js";
import { leaveKeysToThePage, showChip, showText } from "../shared/dom.js";
import { drawGauges } from "./camera.js";
import { Controls } from "./controls.js";
import { HandDriving } from "./driving.js";
import { Log } from "./log.js";
import { Playhead } from "./playhead.js";
import { contactWith, describeStatus, describeView } from "./status.js";
import { Views } from "./views.js";

const LIVE_POLL_MS = 150;
const IDLE_POLL_MS = 1000;
const STATUS_MS = 100;
const NOT_READY = 503;

/** Keeps the page up to date with the log, and says when it is not. */
class App {
  #log = new Log();
  #playhead = new Playhead(this.#log, () => this.#draw());
  #controls = new Controls(this.#log, this.#playhead.follow);
  #driving = new HandDriving(this.#log, this.#controls, this.#playhead.follow);
  /** @type {Views | null} */
  #views = null;
  #isDrawing = false;
  #drawAgain = false;
  /**
   * The scene on show, with the log's `grewMs` then, and whether the log ended there.
   * @type {{scene?: Scene, grewMs?: number | null, wasLatest?: boolean}}
   */
  #shown = {};
  #isLost = false;
  #trouble = "";

  /** The status has a clock of its own, since a suspended server leaves a poll unanswered. */
  start() {
    leaveKeysToThePage();
    setInterval(() => this.#showStatus(), STATUS_MS);
    this.#poll();
  }

  async #poll() {
    const log = this.#log;
    try {
      const session = await log.refresh();
      this.#views ??= new Views(session, log, this.#playhead, this.#controls.send, () => this.#draw());
      [this.#isLost, this.#trouble] = [false, ""];
      this.#controls.catchUp();
      await this.#views.catchUp();
      this.#playhead.catchUp();
      this.#draw();
    } catch (error) {
      this.#isLost = error instanceof TypeError && !log.isFile;
      const isStarting = error instanceof Refusal && error.status === NOT_READY;
      this.#trouble = this.#isLost || isStarting ? "" : /** @type {Error} */ (error).message;
    }
    this.#showStatus();
    const isEager = !this.#views || log.overview.live;
    if (!log.isFile) setTimeout(() => this.#poll(), isEager ? LIVE_POLL_MS : IDLE_POLL_MS);
  }

  /** Requests that come during a drawing are merged into one, so scrubbing never queues work. */
  async #draw() {
    this.#drawAgain = true;
    if (this.#isDrawing || !this.#views || this.#log.overview.end === null) return;
    this.#isDrawing = true;
    try {
      while (this.#drawAgain) {
        this.#drawAgain = false;
        const { overview, grewMs } = this.#log;
        const { time } = this.#playhead;
        this.#views.drawTimeline();
        const scene = await this.#log.sceneAt(time);
        await this.#views.draw(scene, overview);
        this.#shown = { scene, grewMs, wasLatest: time >= (overview.end ?? 0) };
        this.#showStatus();
      }
    } catch (error) {
      this.#trouble ||= /** @type {Error} */ (error).message;
    } finally {
      this.#isDrawing = false;
    }
  }

  #showStatus() {
    const { overview, grewMs } = this.#log;
    const { replayed } = overview;
    const { scene, wasLatest } = this.#shown;
    const isPast = Boolean(scene) && !(this.#playhead.isFollowing && wasLatest);
    // While the view follows the run, news counts only once it is on the screen.
    const contact = this.#isLost ? "lost" : contactWith(overview, isPast ? grewMs : this.#shown.grewMs);
    const status = describeStatus(overview, contact, this.#controls.awaitedMs, isPast);
    const view = describeView(overview, contact, scene, isPast);
    showChip("status", status);
    showChip("when", view);
    showChip("verdict", replayed);
    showText("advice", status.advice ?? "");
    const trouble = this.#isLost ? "" : this.#trouble;
    showText("problem", trouble || this.#controls.refusal || replayed?.problem || "");
    document.body.dataset.view = view.kind ?? "";
    if (scene) drawGauges(scene, view.kind === "stale");
    this.#controls.show(contact);
    this.#driving.show();
  }
}

new App().start();
