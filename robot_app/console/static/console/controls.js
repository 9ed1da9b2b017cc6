import { Refusal, reasonOf } from "../shared/api.js";
import { buttonById, byId, selectById } from "../shared/dom.js";

/** @import { Log } from "./log.js" */
/** @typedef {{givenMs: number, stopsBefore: number, wasLost?: boolean}} Stop */

/** A click that was already on its way when a stop came must miss. */
const RESUME_DELAY_MS = 700;

/**
 * For a button that lets the robot go, or ends its mission. Only a single click or Enter presses it.
 * @param {HTMLElement} button
 */
export function guardAgainstSlips(button) {
  button.classList.add("guarded");
  button.onmousedown = (event) => event.preventDefault(); // or it would keep the focus, for a later key
  button.onkeydown = button.onkeyup = (event) => {
    if (event.key === " " || (event.key === "Enter" && event.repeat)) event.preventDefault();
  };
  const screen = (/** @type {MouseEvent} */ event) => {
    button.blur();
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  button.addEventListener("click", screen, { capture: true });
  return button;
}

/** The operator's orders. A stop is awaited until the log shows that the controller took it. */
export class Controls {
  #log;
  /** @type {Map<string, Stop>} */
  #awaited = new Map();
  #stops = 0;
  #stoppedMs = -Infinity;
  refusal = "";
  /** Whether the page is up to date, as it must be for anything that lets the robot go. */
  mayRelease = false;

  /**
   * @param {Log} log
   * @param {() => void} onResume
   */
  constructor(log, onResume) {
    this.#log = log;
    const question = byId("end-question");
    byId("emergency").onclick = () => this.#stop("emergency-stop");
    byId("pause").onclick = () => this.#stop("pause");
    for (const [id, order] of Object.entries({
      resume: { type: "order", kind: "resume" },
      step: { type: "step" },
      "hit-step": { type: "step" },
    })) {
      guardAgainstSlips(byId(id)).onclick = () => {
        this.send({ ...order, stops: this.#stops });
        question.hidden = true;
        onResume();
      };
    }
    byId("end").onclick = () => {
      this.#stop("emergency-stop");
      question.hidden = false;
    };
    guardAgainstSlips(byId("end-yes")).onclick = () => {
      this.#stop("stop");
      question.hidden = true;
    };
    byId("end-no").onclick = () => (question.hidden = true);
    byId("pace").onchange = () =>
      this.send({ type: "speed", speed: Number(selectById("pace").value) || null });
    this.#listenForEscape();
  }

  /** When the oldest stop that the controller has not yet taken was given, or null. */
  get awaitedMs() {
    return this.#awaited.size ? Math.min(...[...this.#awaited.values()].map((stop) => stop.givenMs)) : null;
  }

  /**
   * Resolves to the error, if the server did not take the command.
   * @type {Send}
   */
  send = async (command) => {
    this.refusal = "";
    try {
      return await this.#log.api.post("command", command);
    } catch (error) {
      this.refusal = `The command was not taken: ${reasonOf(error)}`;
      return error;
    }
  };

  /** Call it whenever the log has been refreshed. */
  catchUp() {
    const { live, hold, stops = 0, ending } = this.#log.overview;
    if (stops !== this.#stops) [this.#stops, this.#stoppedMs] = [stops, performance.now()];
    for (const [kind, stop] of this.#awaited) {
      const isInForce = kind === "pause" || (kind === "emergency-stop" && hold !== "pause");
      if ((stops > stop.stopsBefore && isInForce) || ending || !live) this.#awaited.delete(kind);
      else if (stop.wasLost) this.#deliver(kind, stop);
    }
    if (!live) this.refusal = "";
  }

  /**
   * A stop can always be tried.
   * @param {Contact} contact
   */
  show(contact) {
    const { live, mayCommand, hold, ending, paced, speed } = this.#log.overview;
    this.mayRelease = contact === "fresh" && !this.#awaited.size && !ending;
    const mayResume = this.mayRelease && performance.now() - this.#stoppedMs > RESUME_DELAY_MS;
    byId("controls").hidden = byId("emergency").hidden = !(live && mayCommand);
    byId("end-question").hidden ||= !live || contact === "lost" || !(hold || this.#awaited.size);
    for (const id of ["resume", "step", "hit-step"]) {
      const button = buttonById(id);
      button.disabled = !(mayResume && (id === "resume" ? hold : hold === "pause"));
      if (button.disabled) button.blur();
    }
    for (const id of ["skip", "submit-verdict"]) buttonById(id).disabled = !this.mayRelease;
    const pace = selectById("pace");
    for (const each of [buttonById("pause"), buttonById("end"), pace]) each.disabled = contact === "lost";
    pace.hidden = !paced;
    if (paced && !pace.matches(":focus-within")) {
      pace.value = `${speed ?? ""}`;
      if (pace.selectedIndex < 0) pace.add(new Option(`${speed}×`, `${speed}`, false, true), 0);
    }
  }

  /** @param {string} kind */
  #stop(kind) {
    const stop = { givenMs: performance.now(), ...this.#awaited.get(kind), stopsBefore: this.#stops };
    this.#awaited.set(kind, stop);
    this.mayRelease = false;
    buttonById("resume").disabled = true;
    if (this.#log.session) this.#deliver(kind, stop);
    else stop.wasLost = true; // the page is still loading
  }

  /**
   * @param {string} kind
   * @param {Stop} stop
   */
  async #deliver(kind, stop) {
    stop.wasLost = false;
    const error = await this.send({ type: "order", kind });
    if (error instanceof Refusal) this.#awaited.delete(kind);
    else stop.wasLost = Boolean(error);
  }

  /** A menu that the system draws takes the key's press for itself, and leaves the page only its release. */
  #listenForEscape() {
    let sawPress = false;
    const onKey = (/** @type {KeyboardEvent} */ { key, type, repeat }) => {
      if (key !== "Escape") return;
      const isNew = type === "keydown" ? !(repeat && sawPress) : !sawPress;
      sawPress = type === "keydown";
      const { live, end } = this.#log.overview;
      if (isNew && (live || end === null)) this.#stop("emergency-stop");
    };
    addEventListener("keydown", onKey, { capture: true });
    addEventListener("keyup", onKey, { capture: true });
    addEventListener("blur", () => (sawPress = false));
  }
}
