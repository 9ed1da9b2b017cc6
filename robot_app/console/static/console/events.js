import { byId, element, inputById, newButton, showList, showText } from "../shared/dom.js";
import { clockText, matcher } from "../shared/words.js";
import { countUntil, eventFilter, isFailure } from "./history.js";
import { reveal } from "./panels.js";

const ROWS_BEFORE = 120;
const ROWS_AFTER = 60;

/**
 * A row that leads to its moment. `when` is before (-1), at (0) or after (1) the moment on show.
 * @param {{seconds: number, text: string, kind: string, when: number}} entry
 * @param {(time: number) => void} seek
 */
export function timedRow({ seconds, text, kind, when }, seek) {
  const parts = [element("time", "", clockText(seconds)), element("span", "", text)];
  const button = newButton(`entry ${kind} ${when > 0 ? "later" : ""}`, () => seek(seconds), ...parts);
  button.ariaCurrent = `${when === 0}`;
  return element("li", "", button);
}

/**
 * Shows the events round a moment, in order of time, and keeps that moment in view.
 * @param {string} id
 * @param {Happening[]} events
 * @param {number} time
 * @param {(time: number) => void} seek
 */
export function showEvents(id, events, time, seek) {
  const past = countUntil(events, time);
  const rows = events.slice(Math.max(0, past - ROWS_BEFORE), past + ROWS_AFTER);
  const latestS = events[past - 1]?.[0];
  const entries = rows.map(([seconds, kind, text, failed]) => {
    return { seconds, text, kind: failed ? "failed" : kind, when: Math.sign(seconds - (latestS ?? -1)) };
  });
  if (!showList(id, entries, (entry) => timedRow(entry, seek))) return;
  reveal(byId(id), "li:nth-last-child(1 of :has([aria-current=true]))");
  reveal(byId(id), "[aria-current=true].failed");
}

/** Everything that happened in the whole log, or what a search leaves of it. */
export class EventList {
  #filter = eventFilter(() => true);
  #seek;

  /**
   * @param {(time: number) => void} seek
   * @param {() => void} redraw
   */
  constructor(seek, redraw) {
    this.#seek = seek;
    const [search, onlyFailures] = [inputById("event-search"), inputById("only-failures")];
    search.oninput = onlyFailures.oninput = () => {
      const [matches, mustFail] = [matcher(search.value), onlyFailures.checked];
      this.#filter = eventFilter((event) => (!mustFail || isFailure(event)) && matches(event[2]));
      redraw();
    };
  }

  /**
   * @param {number} time
   * @param {Overview} overview
   */
  draw(time, overview) {
    const found = this.#filter(overview);
    showText("event-count", found.length === overview.events.length ? "" : `${found.length} found`);
    showEvents("story", found, time, this.#seek);
  }
}
