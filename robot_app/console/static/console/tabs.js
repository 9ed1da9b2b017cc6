import { byId } from "../shared/dom.js";

/** The side panel's pages. The left and right arrows move between them, as in any row of tabs. */
export class Tabs {
  selected = "items";
  #buttons = [...byId("tabs").querySelectorAll("button")];
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    for (const button of this.#buttons) button.onclick = () => this.select(Tabs.#nameOf(button));
    byId("tabs").onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      event.stopPropagation();
      const offered = this.#buttons.filter((button) => !button.hidden);
      const index = offered.findIndex((button) => Tabs.#nameOf(button) === this.selected);
      const next = offered[(index + step + offered.length) % offered.length];
      next.click();
      next.focus();
    };
    this.#show();
  }

  /** @param {string} name */
  select(name) {
    if (!this.#buttons.some((button) => Tabs.#nameOf(button) === name && !button.hidden)) return;
    this.selected = name;
    this.#show();
    this.#onChange();
  }

  /** @param {Record<string, unknown>} wanted Whether each of these tabs has anything to show. */
  offer(wanted) {
    for (const [name, isWanted] of Object.entries(wanted)) {
      byId(`${name}-tab`).hidden = !isWanted;
      if (!isWanted && name === this.selected) this.select("items");
    }
  }

  #show() {
    for (const button of this.#buttons) {
      const isSelected = Tabs.#nameOf(button) === this.selected;
      Object.assign(button, { ariaSelected: `${isSelected}`, tabIndex: isSelected ? 0 : -1 });
      byId(Tabs.#nameOf(button)).hidden = !isSelected;
    }
  }

  /** @param {HTMLElement} button */
  static #nameOf(button) {
    return button.getAttribute("aria-controls") ?? "";
  }
}
