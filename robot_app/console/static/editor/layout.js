import { folded } from "../shared/words.js";
import { isPose, KINDS } from "./kinds.js";

/** The shapes being edited, with their history. A shape is never changed, only replaced. */
export class Layout {
  /** @type {Shape[]} */
  shapes = [];
  /** @type {number | null} */
  selected = null;
  version = "";
  /** @type {Shape[]} */
  #saved = [];
  /** @type {Shape[][]} */
  #undone = [];
  /** @type {Shape[][]} */
  #done = [];
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  get isSaved() {
    return JSON.stringify(this.shapes) === JSON.stringify(this.#saved);
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /**
   * Starts again from what the file holds.
   * @param {Saved} saved
   */
  load({ shapes, version }) {
    [this.shapes, this.#saved, this.version] = [shapes, shapes, version];
    [this.#done, this.#undone] = [[], []];
    this.select(null);
  }

  /** @param {number | null} index */
  select(index) {
    this.selected = index;
    this.#onChange();
  }

  /**
   * Adds a shape under a free name. A zone takes the first type that none takes yet.
   * @param {ShapeKind} kind
   * @param {number[]} numbers
   * @param {string[]} types
   */
  add(kind, numbers, types) {
    const existing = isPose(kind) ? this.shapes.findIndex((shape) => shape.kind === kind) : -1;
    if (existing >= 0) return this.change(existing, { numbers });
    const others = this.shapes.filter((shape) => shape.kind === kind);
    const type = types.find((each) => !others.some(({ takes }) => takes.includes(each))) ?? types[0];
    const takes = kind === "zones" ? [type] : [];
    const { stem } = KINDS[kind];
    let name = takes[0] ?? (stem ? `${stem}-1` : "");
    for (let number = 2; name && others.some((other) => folded(other.name) === name); number++) {
      name = `${stem}-${number}`;
    }
    this.#commit([...this.shapes, { kind, numbers, name, takes, origin: null }], this.shapes.length);
  }

  /**
   * @param {number} index
   * @param {Partial<Shape>} changes
   */
  change(index, changes) {
    this.#commit(this.shapes.with(index, { ...this.shapes[index], ...changes }), index);
  }

  removeSelected() {
    if (this.selected !== null) this.#commit(this.shapes.toSpliced(this.selected, 1), null);
  }

  undo() {
    this.#travel(this.#done, this.#undone);
  }

  redo() {
    this.#travel(this.#undone, this.#done);
  }

  /**
   * @param {Shape[]} shapes
   * @param {number | null} selected
   */
  #commit(shapes, selected) {
    this.#done.push(this.shapes);
    [this.shapes, this.#undone] = [shapes, []];
    this.select(selected);
  }

  /**
   * @param {Shape[][]} from
   * @param {Shape[][]} to
   */
  #travel(from, to) {
    const shapes = from.pop();
    if (!shapes) return;
    to.push(this.shapes);
    const selected = shapes.length === this.shapes.length ? this.selected : null;
    this.shapes = shapes;
    this.select(selected);
  }
}
