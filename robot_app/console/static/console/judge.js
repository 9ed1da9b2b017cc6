import { byId, inputById, onSubmit, selectById, showText } from "../shared/dom.js";
import { typedNumber } from "../shared/words.js";
import { paintFrame, WHOLE_FRAME } from "./camera.js";
import { guardAgainstSlips } from "./controls.js";

const FURTHEST_M = 20;
const CLOSEST_UP_PIXELS = 20;

/**
 * The part of the frame that shows a box with its surroundings.
 * @param {number[]} box
 */
function closeUp([x, y, boxWidth, boxHeight]) {
  const [, , frameWidth, frameHeight] = WHOLE_FRAME;
  const aspect = frameWidth / frameHeight;
  const width = Math.min(frameWidth, Math.max(CLOSEST_UP_PIXELS, 2 * boxWidth, 2 * boxHeight * aspect));
  const height = width / aspect;
  const left = Math.max(0, Math.min(x + (boxWidth - width) / 2, frameWidth - width));
  const top = Math.max(0, Math.min(y + (boxHeight - height) / 2, frameHeight - height));
  return [left, top, width, height];
}

/** @param {Answer} answer */
function answerText({ actual_type: type, covers_half: isCovered, measured_distance_m: distanceM }) {
  if (!type) return "no object";
  const distance = distanceM === null ? "" : `, at ${distanceM} m`;
  return `${type}, ${isCovered ? "at least" : "under"} half covered${distance}`;
}

/** The paper's evaluation workstation: the matched region whitened, the type and the model, and a form. */
export class JudgeForm {
  /** @type {JudgeQuestion | null} */
  #shown = null;
  /** @type {JudgeQuestion | null} */
  #correcting = null;

  /**
   * @param {string[]} types
   * @param {Send} send
   */
  constructor(types, send) {
    const [actual, covers, measured] = [selectById("actual"), inputById("covers"), inputById("measured")];
    actual.append(...types.map((type) => new Option(type, type)), new Option("none of these", ""));
    byId("judge-form").oninput = () => this.#check();
    guardAgainstSlips(byId("submit-verdict"));
    guardAgainstSlips(byId("skip")).onclick = () => {
      if (!this.#correcting) send({ type: "skip", cycle: this.#shown?.asked.cycle });
      this.#correcting = null;
    };
    onSubmit("judge-form", () => {
      const answer = {
        cycle: this.#shown?.asked.cycle,
        actual_type: actual.value || null,
        covers_half: Boolean(actual.value) && covers.checked,
        measured_distance_m: actual.value && measured.value.trim() ? typedNumber(measured.value) : null,
      };
      send({ type: "verdict", answer });
      this.#correcting = null;
    });
  }

  /** @param {Overview} overview */
  async show({ live, mayCommand, question = null, verdict = null }) {
    const isJudging = live && mayCommand;
    byId("recorded").hidden = !(isJudging && verdict);
    if (verdict?.answer) showText("recorded-text", `Your last verdict: ${answerText(verdict.answer)}.`);
    byId("correct").onclick = () => (this.#correcting = verdict);
    const wanted = isJudging ? (this.#correcting ?? question) : null;
    const isNew = wanted?.asked.cycle !== this.#shown?.asked.cycle;
    this.#shown = wanted;
    if (wanted && isNew) await this.#fill(wanted);
    byId("judge").hidden = !wanted;
    if (wanted && isNew) byId("judge").scrollIntoView({ block: "nearest" });
  }

  /** @param {JudgeQuestion} question */
  async #fill({ asked: { type, model, score, box }, frame, answer }) {
    showText("judge-title", answer ? "Correct your verdict" : "Judge this recognition");
    showText("skip", answer ? "Leave it" : "Skip");
    showText("claim", `${type}, by model ${model}, score ${score.toFixed(2)}`);
    selectById("actual").value = answer ? (answer.actual_type ?? "") : type;
    inputById("covers").checked = answer?.covers_half ?? true;
    inputById("measured").value = `${answer?.measured_distance_m ?? ""}`;
    this.#check();
    const whole = await paintFrame("judged", frame?.jpeg);
    Object.assign(whole.context, { fillStyle: "#ffffffa8" }).fillRect(...whole.locate(box));
    for (const { context, locate } of [whole, await paintFrame("close-up", frame?.jpeg, closeUp(box))]) {
      Object.assign(context, { strokeStyle: "#fff", lineWidth: 4 }).strokeRect(...locate(box));
    }
  }

  #check() {
    const [covers, measured] = [inputById("covers"), inputById("measured")];
    covers.disabled = measured.disabled = !selectById("actual").value;
    measured.required = covers.checked;
    const distanceM = typedNumber(measured.value);
    const isUsable = measured.value.trim() ? distanceM >= 0 && distanceM <= FURTHEST_M : !measured.required;
    measured.setCustomValidity(isUsable ? "" : `Give metres from 0 to ${FURTHEST_M}, such as 1.5.`);
  }
}
