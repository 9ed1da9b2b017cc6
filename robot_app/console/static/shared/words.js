/** @param {number} seconds */
export function clockText(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals));
  const withinMinute = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return `${Math.floor(rounded / 60)}:${withinMinute}`;
}

/** @param {number} radians */
export const degrees = (radians) => Math.round((radians * 180) / Math.PI) || 0;

/** @param {number[]} point */
export const placeText = ([x, y]) => `${x.toFixed(2)}, ${y.toFixed(2)}`;

/**
 * Folds case as the robot's names are folded. By way of capitals, "ß" becomes "ss".
 * @param {string} text
 */
export const folded = (text) => text.normalize().toUpperCase().toLowerCase();

/**
 * A test of whether a text holds every word of `search`.
 * @param {string} search
 */
export function matcher(search) {
  const words = folded(search).split(/\s+/).filter(Boolean);
  return (/** @type {string} */ text) => words.every((word) => folded(text).includes(word));
}

/**
 * A number as people type it, with a decimal point or comma. Anything else is NaN.
 * @param {string} text
 */
export function typedNumber(text) {
  return /^-?(\d+[.,]?\d*|[.,]\d+)$/.test(text.trim()) ? Number(text.replace(",", ".")) : Number.NaN;
}
