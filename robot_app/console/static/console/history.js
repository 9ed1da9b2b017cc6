/**
 * How many of `rows`, which are in order of time, have happened by `time`.
 * @param {Timed[]} rows
 * @param {number} time
 */
export function countUntil(rows, time) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle][0] <= time + 1e-6) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @template {Timed} Row
 * @param {Row[]} rows
 * @param {number} time
 */
export const until = (rows, time) => rows.slice(0, countUntil(rows, time));

/**
 * Each item that the robot had found by `time`, as it stood then.
 * @param {Overview} overview
 * @param {number} time
 */
export function itemsAt({ standings }, time) {
  return [...new Map(until(standings, time).map(([, item]) => [item.id, item])).values()];
}

/**
 * Keeps the events that pass a test, and tests each only once as the log grows.
 * @param {(event: Happening) => boolean} test
 */
export function eventFilter(test) {
  /** @type {Happening[]} */
  const kept = [];
  let tested = 0;
  return (/** @type {Overview} */ { events }) => {
    for (; tested < events.length; tested++) if (test(events[tested])) kept.push(events[tested]);
    return kept;
  };
}

/**
 * A method that fails is left out, since its task fails too or tries again.
 * @param {Happening} event
 */
export const isFailure = ([, kind, , failed]) => failed && kind !== "method-end";

export const failuresOf = eventFilter(isFailure);
