import { byId, element, inputById, showText } from "../shared/dom.js";
import { folded, typedNumber } from "../shared/words.js";
import { KINDS } from "./kinds.js";

/** @import { Layout } from "./layout.js" */

/** The selected shape's name, numbers and types, for typing. */
export class Inspector {
  #layout;
  #types;
  #index = 0;
  #built = "";
  /** @type {Shape | null} */
  #shown = null;

  /**
   * @param {Layout} layout
   * @param {string[]} types The known ones. Any that is typed is added.
   */
  constructor(layout, types) {
    this.#layout = layout;
    this.#types = types;
    byId("delete").onclick = () => layout.removeSelected();
    byId("fields").onchange = () => this.#read();
    byId("fields").onsubmit = (event) => event.preventDefault();
  }

  show() {
    const { shapes, selected } = this.#layout;
    const shape = selected === null ? null : shapes[selected];
    byId("inspector").hidden = !shape;
    if (shape === this.#shown) return;
    [this.#shown, this.#index] = [shape, selected ?? 0];
    if (!shape) return;
    this.#build(shape.kind);
    inputById("shape-name").value = shape.name;
    Inspector.#inputs("numbers").forEach((input, position) => {
      Object.assign(input, { value: `${shape.numbers[position]}`, ariaInvalid: "false" });
    });
    for (const box of Inspector.#inputs("takes")) box.checked = shape.takes.includes(box.value);
  }

  /**
   * Fields that are already there stay, and so does the focus.
   * @param {ShapeKind} kind
   */
  #build(kind) {
    if (this.#built === `${kind} ${this.#types}`) return;
    this.#built = `${kind} ${this.#types}`;
    const { title, stem, fields } = KINDS[kind];
    showText("inspected", title);
    byId("name-field").hidden = !stem;
    byId("takes-field").hidden = kind !== "zones";
    byId("numbers").replaceChildren(
      ...fields.map((name) => element("label", "field", name, element("input", ""))),
    );
    const boxes = this.#types.map((type) => {
      return element(
        "label",
        "check",
        Object.assign(element("input", ""), { type: "checkbox", value: type }),
        type,
      );
    });
    byId("takes").replaceChildren(element("span", "aside", "Takes"), ...boxes);
  }

  #read() {
    if (!this.#shown) return;
    const numbers = Inspector.#inputs("numbers").map((input) => {
      input.ariaInvalid = `${Number.isNaN(typedNumber(input.value))}`;
      return typedNumber(input.value);
    });
    if (numbers.some(Number.isNaN)) return;
    const other = folded(inputById("other-type").value.trim());
    inputById("other-type").value = "";
    if (other && !this.#types.includes(other)) this.#types.push(other);
    const ticked = Inspector.#inputs("takes").flatMap((box) => (box.checked ? [box.value] : []));
    // The types that it took keep their order.
    const takes = [
      ...new Set([...this.#shown.takes.filter((type) => ticked.includes(type)), ...ticked, other]),
    ];
    const name = inputById("shape-name").value.trim();
    this.#layout.change(this.#index, { name, numbers, takes: takes.filter(Boolean) });
  }

  /** @param {string} id */
  static #inputs(id) {
    return [...byId(id).querySelectorAll("input")];
  }
}
