import { element, newButton, showChip, showList, tinted } from "../shared/dom.js";
import { placeText } from "../shared/words.js";
import { UNREACHABLE_COLOUR } from "./drawing.js";
import { isArea, shapeColour, shapeTitle } from "./kinds.js";

/** @import { Layout } from "./layout.js" */

/** @param {Layout} layout */
export function showShapes(layout) {
  const rows = layout.shapes.map((shape, index) => ({ shape, index, isSelected: index === layout.selected }));
  showList("shapes", rows, ({ shape, index, isSelected }) => {
    const [west, south, east, north] = shape.numbers;
    const size = () => `${(east - west).toFixed(1)} × ${(north - south).toFixed(1)} m`;
    const button = newButton(
      "entry",
      () => layout.select(index),
      tinted(element("span", "swatch"), shapeColour(shape)),
      shapeTitle(shape),
      element("span", "aside", isArea(shape.kind) ? size() : placeText(shape.numbers)),
    );
    button.ariaCurrent = `${isSelected}`;
    return element("li", "", button);
  });
}

/**
 * @param {Review} review
 * @param {Shape[]} reviewed
 * @param {Layout} layout
 */
export function showReach({ problems, patches }, reviewed, layout) {
  const rows = [
    ...problems.map(({ key, why, shape }) => {
      const what = shape === null ? key.join(".") : shapeTitle(reviewed[shape]);
      return { what, why: ` ${why}`, shape, colour: "var(--bad)" };
    }),
    ...patches.map(({ area_m2: areaM2, around, why }) => {
      return {
        what: `${areaM2} m² around (${around.join(", ")})`,
        why: `: ${why}`,
        shape: null,
        colour: UNREACHABLE_COLOUR,
      };
    }),
  ];
  showList("problems", rows, ({ what, why, shape, colour }) => {
    const words = tinted(element("span", "", element("strong", "", what), why), colour);
    if (shape === null) return element("li", "entry", words);
    return element(
      "li",
      "",
      newButton("entry", () => shape < layout.shapes.length && layout.select(shape), words),
    );
  });
  const lostM2 = patches.reduce((sum, patch) => sum + patch.area_m2, 0);
  if (problems.length) showChip("reach", { text: `${problems.length} to mend`, tone: "bad" });
  else if (patches.length) showChip("reach", { text: `${lostM2.toFixed(1)} m² out of reach`, tone: "warn" });
  else showChip("reach", { text: "All in reach", tone: "good" });
}
