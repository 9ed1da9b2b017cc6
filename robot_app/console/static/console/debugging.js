import { reasonOf } from "../shared/api.js";
import {
  byId,
  element,
  inputById,
  newButton,
  onSubmit,
  selectById,
  showList,
  showText,
} from "../shared/dom.js";
import { clockText } from "../shared/words.js";

/** @import { Api } from "../shared/api.js" */

/** @type {Record<string, string>} */
const HINTS = {
  start: "its name, or any",
  method: "a RAP or method, or any",
  fail: "a name or reason, or any",
  query: "(holding paper)",
};

/** The run keeps the breakpoints, and its log says which are set, so that every tab shows the same. */
export class Breakpoints {
  /** @type {Breakpoint[]} */
  #set = [];
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    const [on, text] = [selectById("break-on"), inputById("break-text")];
    on.onchange = () => (text.placeholder = HINTS[on.value]);
    text.placeholder = HINTS[on.value];
    onSubmit("breakpoint-form", () => {
      this.#replace([...this.#set, { on: on.value, text: text.value.trim() }]);
      text.select();
    });
  }

  /** @param {Overview} overview */
  show({ live, mayCommand, breakpoints = { set: [], error: "" }, breakpointHit = "" }) {
    this.#set = breakpoints.set;
    byId("hit").hidden = !(live && breakpointHit);
    byId("hit-step").hidden = !mayCommand;
    showText("hit-text", breakpointHit && `Held: ${breakpointHit}`);
    showText("breakpoint-error", breakpoints.error);
    showList("breakpoints", [...this.#set.entries()], ([index, { on, text }]) => {
      const words = [...selectById("break-on").options].find((option) => option.value === on)?.text ?? on;
      const remove = newButton("small", () => this.#replace(this.#set.toSpliced(index, 1)), "Remove");
      return element("li", "row", `${words}:`, element("code", "wide", text || "any"), remove);
    });
  }

  /** @param {Breakpoint[]} breakpoints */
  #replace(breakpoints) {
    this.#send({ type: "breakpoints", breakpoints });
  }
}

/** Tries a query against memory as it was at the moment on show, and again whenever that moment changes. */
export class QueryForm {
  #api;
  #text = "";
  #time = 0;
  #tried = "";
  #isAsking = false;

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
    onSubmit("query-form", () => {
      [this.#text, this.#tried] = [inputById("query").value.trim(), ""];
      this.draw(this.#time);
    });
  }

  /** @param {number} time */
  async draw(time) {
    this.#time = time;
    if (!this.#text) showText("solutions", "");
    if (!this.#text || this.#isAsking || this.#tried === `${time} ${this.#text}`) return;
    [this.#isAsking, this.#tried] = [true, `${time} ${this.#text}`];
    const { text, tone } = await this.#try(this.#text, time);
    showText("solutions", text);
    byId("solutions").className = `notice ${tone}`;
    this.#isAsking = false;
    this.draw(this.#time);
  }

  /**
   * @param {string} text
   * @param {number} seconds
   */
  async #try(text, seconds) {
    try {
      /** @type {Record<string, string>[]} */
      const solutions = await this.#api.post("query", { text, seconds });
      if (!solutions.length) return { text: `False at ${clockText(seconds)}.`, tone: "warn" };
      const lines = solutions.map((each) =>
        Object.entries(each)
          .map((pair) => pair.join(" = "))
          .join(", "),
      );
      return { text: [`True at ${clockText(seconds)}.`, ...lines.filter(Boolean)].join("\n"), tone: "good" };
    } catch (error) {
      return { text: reasonOf(error), tone: "bad" };
    }
  }
}
