import { typeColour } from "../shared/colours.js";
import { byId, element, newButton, showList, tinted } from "../shared/dom.js";
import { timedRow } from "./events.js";
import { itemsAt } from "./history.js";
import { reveal } from "./panels.js";

/** The litter that the robot has found. The selected item shows its whole story. */
export class ItemList {
  #select;
  #seek;
  /** @type {string | null} */
  #revealed = null;

  /**
   * @param {(id: string | null) => void} select
   * @param {(time: number) => void} seek
   */
  constructor(select, seek) {
    this.#select = select;
    this.#seek = seek;
  }

  /**
   * @param {number} time
   * @param {Overview} overview
   * @param {string | null} selected
   */
  draw(time, overview, selected) {
    const known = new Map(itemsAt(overview, time).map((item) => [item.id, item]));
    const steps = overview.steps.filter(([, id]) => id === selected);
    const latestS = steps.findLast(([seconds]) => seconds <= time + 1e-6)?.[0] ?? -1;
    const story = steps.map(([seconds, , text, failed]) => {
      return { seconds, text, kind: failed ? "failed" : "", when: Math.sign(seconds - latestS) };
    });
    const rows = itemsAt(overview, Infinity).map(({ id, type, ending: lastEnding }) => {
      const { ending, isDelivered } = known.get(id) ?? {};
      return { id, type, ending, isDelivered, ...(id === selected && { story, lastEnding }) };
    });
    showList("item-list", rows, ({ id, type, ending, isDelivered, story, lastEnding }) => {
      const button = newButton(
        `entry ${ending ? "" : "later"}`,
        () => this.#select(story ? null : id),
        element("span", "swatch"),
        element("strong", "", id),
        element("span", "aside", type),
        element("span", `ending ${isDelivered ? "delivered" : ""}`, ending ?? "not found yet"),
      );
      button.ariaExpanded = `${Boolean(story)}`;
      const row = tinted(element("li", "", button), typeColour(type));
      if (!story) return row;
      const end = element("li", "entry", `${overview.live ? "Now" : "In the end"}: ${lastEnding}.`);
      row.append(element("ol", "steps", ...story.map((step) => timedRow(step, this.#seek)), end));
      return row;
    });
    if (selected !== this.#revealed) reveal(byId("item-list"), "li:has(.steps)");
    this.#revealed = selected;
  }
}
