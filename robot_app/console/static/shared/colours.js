import { folded } from "./words.js";

export const FONT = 'Inter, system-ui, "Segoe UI", "Liberation Sans", sans-serif';

export const COLOURS = {
  page: "#0b0f16",
  panel: "#131923",
  line: "#263041",
  text: "#e6ebf3",
  wall: "#a9b6c9",
  faint: "#8391a7",
  robot: "#4cc2ff",
  seen: "#19343e",
  good: "#4ade9b",
  warn: "#f7c35a",
  bad: "#ff6b6b",
  laser: "#ff8fa3",
  place: "#a9b6c9",
  room: "#8f9bff",
  fork: "#ff5cf4",
};

const TYPE_COLOURS = ["#6ea8ff", "#ff9a52", "#c792ff", "#f2e86d", "#ff7eb6", "#5eead4", "#b5e86b", "#d9b38c"];

/** @type {string[]} */
const colouredTypes = [];

/**
 * Each type of litter gets the next colour when it is first asked for.
 * @param {string | undefined} type
 */
export function typeColour(type) {
  if (type === undefined) return COLOURS.faint;
  const name = folded(String(type));
  if (!colouredTypes.includes(name)) colouredTypes.push(name);
  return TYPE_COLOURS[colouredTypes.indexOf(name) % TYPE_COLOURS.length];
}
