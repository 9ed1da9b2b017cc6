import { byId, inputById, newButton, onSubmit, selectById, showList, showText } from "../shared/dom.js";
import { guardAgainstSlips } from "./controls.js";
import { showEvents } from "./events.js";
import { eventFilter } from "./history.js";

/** @type {Record<string, string>} */
const EXAMPLES = { task: "(go-to 2 2)", fact: "(avoid-room kitchen)", forget: "(avoid-room ?)" };
const dialogueOf = eventFilter(([, kind]) => ["say", "ask", "answer", "order"].includes(kind));

/** What RAPs say and ask, and the answers, tasks and facts that the operator gives. */
export class Talk {
  #send;
  #seek;
  #question = -1;

  /**
   * @param {Send} send
   * @param {(time: number) => void} seek
   */
  constructor(send, seek) {
    this.#send = send;
    this.#seek = seek;
    const [kind, text] = [selectById("tell-kind"), inputById("tell")];
    kind.onchange = () => (text.placeholder = EXAMPLES[kind.value]);
    // The text stays, selected, since the checker may yet refuse it.
    onSubmit("tell-form", () => {
      send({ type: "tell", kind: kind.value, text: text.value });
      text.select();
    });
    onSubmit("ask", () => this.#answer(inputById("answer").value));
  }

  /** @param {Overview} overview */
  show({ live, mayCommand, ask }) {
    byId("tell-form").hidden = !(live && mayCommand);
    byId("ask").hidden = !(live && ask);
    if (!ask) return;
    if (ask.number !== this.#question) {
      inputById("answer").value = "";
      byId("ask").scrollIntoView({ block: "nearest" });
    }
    this.#question = ask.number;
    showText("ask-text", ask.text);
    byId("free-answer").hidden = ask.choices.length > 0 || !mayCommand;
    const choices = mayCommand ? ask.choices.map((choice) => ({ choice, question: ask.number })) : [];
    showList("choices", choices, ({ choice }) =>
      guardAgainstSlips(newButton("", () => this.#answer(choice), choice)),
    );
  }

  /**
   * @param {number} time
   * @param {Overview} overview
   */
  draw(time, overview) {
    showEvents("dialogue", dialogueOf(overview), time, this.#seek);
  }

  /** @param {string} text */
  #answer(text) {
    if (text.trim()) this.#send({ type: "answer", question: this.#question, text });
  }
}
