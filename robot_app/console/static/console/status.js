import { clockText } from "../shared/words.js";

const STALE_AFTER_MS = 1500;
const CONFIRM_WITHIN_MS = 1000;
const CYCLE_MS = 100;
const STOP_IT_YOURSELF =
  "The robot may still be moving: use its own emergency button, or Ctrl-C in the run's terminal.";
const ADVICE = {
  closed: "The console's server has closed. `run-robot replay LOG --console` shows a session again.",
  unconfirmed: `The run has not confirmed your stop. ${STOP_IT_YOURSELF}`,
  lost: `The run was killed, or the network is down. ${STOP_IT_YOURSELF}`,
  stale: `The run is suspended or stuck, or the network is. ${STOP_IT_YOURSELF}`,
  silent:
    "The robot does not answer, so a stop may not reach it before its watchdog fires. Use its own emergency button.",
  button: "The robot drives on when its emergency button is released. Press Pause first to keep it still.",
};

/**
 * A slowed simulator has news only once in each of its cycles.
 * @param {number} sinceMs
 * @param {number} limitMs
 * @param {Overview} overview
 */
function isOverdue(sinceMs, limitMs, { speed }) {
  return performance.now() - sinceMs > limitMs + CYCLE_MS / (speed ?? Infinity);
}

/**
 * How well the page knows the present. It is `silent` if only the robot is.
 * @param {Overview} overview
 * @param {number | null | undefined} grewMs
 * @returns {Contact}
 */
export function contactWith(overview, grewMs) {
  if (isOverdue(grewMs ?? 0, STALE_AFTER_MS, overview)) return "stale";
  if (!grewMs) return "starting";
  return (overview.robotSilentSeconds ?? 0) * 1000 > STALE_AFTER_MS ? "silent" : "fresh";
}

/**
 * What the session is doing now, whichever moment is on show. The gravest news comes first.
 * @param {Overview} overview
 * @param {Contact} contact
 * @param {number | null} awaitedMs
 * @param {boolean} isPast
 * @returns {Chip & {advice?: string}}
 */
export function describeStatus(overview, contact, awaitedMs, isPast) {
  const { live, hold, report, truncated } = overview;
  const bad = (/** @type {string} */ text, advice = "") => ({ text, tone: "bad", advice });
  const warn = (/** @type {string} */ text) => ({ text, tone: "warn" });
  if (!live) {
    const status = report?.headline ?? (truncated ? warn("Truncated log") : { text: "Starting" });
    return contact === "lost" ? { ...status, advice: ADVICE.closed } : status;
  }
  if (awaitedMs !== null && (contact === "lost" || isOverdue(awaitedMs, CONFIRM_WITHIN_MS, overview))) {
    return bad("Stop not confirmed", ADVICE.unconfirmed);
  }
  if (contact === "lost") return bad("Disconnected", ADVICE.lost);
  if (awaitedMs !== null) return warn("Stopping");
  if (contact === "stale") return bad("No news", ADVICE.stale);
  if (contact === "silent") return bad(hold ? "Stop not confirmed" : "Robot not answering", ADVICE.silent);
  if (contact === "starting") return { text: "Connecting" };
  if (overview.ending) return warn("Ending");
  if (hold === "emergency-stop") return bad("Emergency stop");
  if (hold) return warn(overview.breakpointHit ? "At a breakpoint" : "Paused");
  if (overview.question) return warn("Waiting for the judge");
  if (overview.buttonPressed) return bad("Robot's button pressed", ADVICE.button);
  if (overview.byHand) return warn("Driven by hand");
  if (overview.ask) return warn("Asking you");
  return isPast ? { text: "Running" } : { text: "Live", tone: "good" };
}

/**
 * Which moment the panels show, unless it is the present.
 * @param {Overview} overview
 * @param {Contact} contact
 * @param {Scene | undefined} scene
 * @param {boolean} isPast
 * @returns {Chip & {kind?: "past" | "stale"}}
 */
export function describeView({ live, end, robotSilentSeconds = 0 }, contact, scene, isPast) {
  if (!scene || end === null) return {};
  if (!live) return { text: "Recording" };
  if (isPast)
    return { kind: "past", tone: "warn", text: `Showing the past, ${Math.round(end - scene.t)} s back` };
  if (contact === "fresh" || contact === "starting") return {};
  const knownS = contact === "silent" ? end - robotSilentSeconds : scene.t;
  return { kind: "stale", tone: "warn", text: `Last known, at ${clockText(knownS)}` };
}
