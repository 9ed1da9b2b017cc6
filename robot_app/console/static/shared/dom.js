const MAX_ROWS = 400;

/**
 * @template {HTMLElement} Kind
 * @param {new () => Kind} kind
 */
function finder(kind) {
  return (/** @type {string} */ id) => {
    const node = document.getElementById(id);
    if (node instanceof kind) return node;
    throw new Error(`The page has no ${kind.name} #${id}.`);
  };
}

export const byId = finder(HTMLElement);
export const buttonById = finder(HTMLButtonElement);
export const canvasById = finder(HTMLCanvasElement);
export const inputById = finder(HTMLInputElement);
export const selectById = finder(HTMLSelectElement);

/**
 * The only way in which users' words reach the page: as text, never as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/**
 * @param {string} className
 * @param {() => void} press
 * @param {...(Node | string)} children
 */
export function newButton(className, press, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick: press });
}

/**
 * Sets the colour that the style sheet knows as `--tone`.
 * @template {HTMLElement} Kind
 * @param {Kind} node
 * @param {string} colour
 */
export function tinted(node, colour) {
  node.style.setProperty("--tone", colour);
  return node;
}

/**
 * Leaves unchanged words alone, so that they can be selected and a screen reader says them once.
 * @param {string} id
 * @param {string} text
 */
export function showText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).hidden = !text;
}

/**
 * @param {string} id
 * @param {Chip} chip
 */
export function showChip(id, { text = "", tone = "" } = {}) {
  showText(id, text);
  byId(id).className = `chip ${tone}`;
}

/** @type {WeakMap<Element, string>} */
const shownRows = new WeakMap();

/**
 * Rows that are unchanged keep their elements, so that a click, a selection or the focus outlasts the
 * change of another. Returns whether the list changed.
 * @template Row
 * @param {string} id
 * @param {Row[]} rows
 * @param {(row: Row) => HTMLElement} render
 */
export function showList(id, rows, render) {
  const list = byId(id);
  const before = [...list.children];
  const spare = new Map(before.map((node) => [shownRows.get(node), node]));
  const nodeFor = (/** @type {string} */ key, /** @type {() => HTMLElement} */ make) => {
    const node = spare.get(key) ?? make();
    spare.delete(key);
    shownRows.set(node, key);
    return node;
  };
  const nodes = rows.slice(0, MAX_ROWS).map((row) => nodeFor(JSON.stringify(row), () => render(row)));
  const cut = `Only the first ${MAX_ROWS} are shown.`;
  if (rows.length > MAX_ROWS) nodes.push(nodeFor(cut, () => element("li", "aside", cut)));
  const keys = (/** @type {Element[]} */ some) => some.map((node) => shownRows.get(node)).join();
  if (keys(nodes) === keys(before)) return false;

  const focused = list.querySelector("button:focus");
  const kept = new Set(nodes);
  for (const node of before) if (!kept.has(node)) node.remove();
  nodes.forEach((node, index) => {
    if (list.children[index] !== node) list.insertBefore(node, list.children[index] ?? null);
  });
  const successor = [...list.querySelectorAll("button")].find(
    (each) => each.textContent === focused?.textContent,
  );
  if (focused && !focused.isConnected) successor?.focus();
  return true;
}

/**
 * @param {string} id
 * @param {() => void} submit
 */
export function onSubmit(id, submit) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
}

/**
 * Whether a key belongs to the field that has the focus, and so is no shortcut.
 * @param {KeyboardEvent} event
 */
export function isTyping({ target }) {
  return target instanceof Element && target.matches("select, option, input:not([type=range])");
}

/** A control that was clicked gives up the focus, so that the page's own keys go on working. */
export function leaveKeysToThePage() {
  let byPointer = false;
  for (const type of ["pointerdown", "keydown"]) {
    addEventListener(type, () => (byPointer = type === "pointerdown"), { capture: true });
  }
  for (const [type, controls] of [
    ["click", "button, summary, canvas, [type=checkbox]"],
    ["change", "select"],
  ]) {
    addEventListener(type, () => {
      const focused = document.activeElement;
      if (byPointer && focused instanceof HTMLElement && focused.matches(controls)) focused.blur();
    });
  }
}

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * Clears a canvas, and returns a context in CSS pixels that is sharp on any screen.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  const context = contextOf(canvas);
  if (size.width === canvas.width && size.height === canvas.height) context.reset();
  else Object.assign(canvas, size);
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}
