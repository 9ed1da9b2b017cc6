import { byId, element, showList, showText } from "../shared/dom.js";

/**
 * A list of records gets a line for each.
 * @param {unknown} value
 * @returns {string}
 */
function valueText(value, isInner = false) {
  if (typeof value !== "object" || value === null) return `${value}`;
  const isList = Array.isArray(value);
  const parts = Object.entries(value).map(
    ([key, part]) => (isList ? "" : `${key}: `) + valueText(part, true),
  );
  if (isInner) return isList ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
  return parts.join(Object.values(value).some((part) => typeof part === "object") ? "\n" : ", ") || "none";
}

/** @param {RunReport} report */
export function showReport({ headline, lines, traceback, whole }) {
  byId("report-lines").className = headline.tone ?? "";
  showList("report-lines", lines, (line) => element("li", "", line));
  showText("traceback", traceback);
  showList("report-keys", Object.entries(whole), ([key, value]) =>
    element("div", "", element("dt", "", key), element("dd", "", valueText(value))),
  );
}
