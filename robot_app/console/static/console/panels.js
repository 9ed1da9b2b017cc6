import { byId, element, inputById, showList, showText } from "../shared/dom.js";
import { clockText, matcher } from "../shared/words.js";

const FRESH_FACT_S = 1;

/**
 * Scrolls a list, and nothing round it, until a row shows.
 * @param {HTMLElement} list
 * @param {string} selector
 */
export function reveal(list, selector) {
  const row = list.querySelector(selector);
  if (!row) return;
  const [outer, inner] = [list.getBoundingClientRect(), row.getBoundingClientRect()];
  const below = Math.max(0, inner.bottom + 8 - outer.bottom);
  list.scrollTop += Math.min(below, inner.top - outer.top);
}

/** @param {Scene} scene */
export function drawTasks({ tasks = [], doing = [] }) {
  const withReasons = inputById("reasons").checked;
  const rows = tasks.map((task) => ({ ...task, withReasons, isCurrent: task.id === doing[0] }));
  const hasChanged = showList("tasks", rows, (task) => {
    const classes = `${task.type} ${task.state} ${task.isCurrent ? "current" : ""}`;
    const row = element("li", classes, element("span", "call", task.call));
    row.style.setProperty("--depth", `${task.depth}`);
    row.title = [task.label, task.state, task.source].filter(Boolean).join(" · ");
    if (task.method) row.append(element("span", "method", task.method));
    const state = task.state === "running" ? "" : [task.state, task.why].filter(Boolean).join(": ");
    const bindings = Object.entries(task.bindings).map((pair) => pair.join(" = "));
    if (state) row.append(element("span", "aside", state));
    if (!withReasons) return row;
    if (task.method && bindings.length) row.append(element("span", "aside", bindings.join(", ")));
    for (const [method, why] of task.rejected)
      row.append(element("div", "rejected", `not ${method}: ${why}`));
    return row;
  });
  if (hasChanged) reveal(byId("tasks"), ".current");
}

/** @param {Scene} scene */
export function drawMemory({ t, facts }) {
  const matches = matcher(inputById("search").value);
  const found = facts
    .filter(({ text, owner }) => matches(`${text} ${owner}`))
    .map((fact) => ({ ...fact, isFresh: t - fact.since < FRESH_FACT_S }))
    .sort((one, other) => (one.text < other.text ? -1 : 1));
  const total = facts.length;
  showText("fact-count", found.length === total ? `${total} facts` : `${found.length} of ${total}`);
  showList("facts", found, ({ text, owner, since, isFresh }) => {
    const row = element(
      "li",
      isFresh ? "fresh" : "",
      element("span", "", text),
      element("span", "aside", owner),
    );
    row.title = `since ${clockText(since)}`;
    return row;
  });
}
