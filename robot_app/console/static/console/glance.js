import { typeColour } from "../shared/colours.js";
import { byId, newButton, showList, showText, tinted } from "../shared/dom.js";
import { clockText } from "../shared/words.js";
import { countUntil, eventFilter, failuresOf, itemsAt, until } from "./history.js";

const sayingsOf = eventFilter(([, kind]) => kind === "say");

/**
 * @param {Scene} scene
 * @param {Overview} overview
 * @param {boolean} isPresent
 */
function drawDoing({ t, heldBy, tasks = [], doing = [] }, overview, isPresent) {
  const [step = "nothing", ...above] = doing.map((id) => tasks.find((task) => task.id === id)?.call);
  const failure = failuresOf(overview).find(([seconds]) => seconds === t);
  const report = t === overview.end ? overview.report : null;
  const verb = heldBy === "pause" || heldBy === "emergency-stop" ? "Held" : "Doing";
  let [title, text, tone] = [`${verb} ${isPresent ? "now" : `at ${clockText(t)}`}`, step, ""];
  let detail = above.length ? `for ${above.join(" ‹ ")}` : "";
  if (report) [title, text, tone] = ["The end", report.lines[0], report.headline.tone ?? ""];
  else if (failure && !isPresent) [title, text, tone] = [`Failure at ${clockText(t)}`, failure[2], "bad"];
  if (text !== step) detail = report ? (report.lines[1] ?? "") : `then ${step}`;
  showText("doing-title", title);
  showText("doing", text);
  Object.assign(byId("doing"), { className: tone, title: text });
  byId("doing-for").textContent = detail;
}

/**
 * What the robot is doing and has done, as of the moment on show.
 * @param {Scene} scene
 * @param {Overview} overview
 * @param {Session} session
 * @param {{isPresent: boolean, selected: string | null, select: (id: string) => void}} view
 */
export function drawGlance(scene, overview, session, { isPresent, selected, select }) {
  drawDoing(scene, overview, isPresent);

  const items = itemsAt(overview, scene.t).filter((item) => item.isCounted);
  showText("delivered", `${items.filter((item) => item.isDelivered).length} of ${items.length} found`);
  const staged = scene.things?.filter(([kind]) => session.types.includes(kind)).length;
  showText("staged", staged ? `the simulator has ${staged}` : "");
  const pips = items.map(({ id, type, isDelivered }) => ({
    id,
    type,
    isDelivered,
    isSelected: id === selected,
  }));
  showList("pips", pips, ({ id, type, isDelivered, isSelected }) => {
    const pip = tinted(
      newButton(isDelivered ? "delivered" : "", () => select(id)),
      typeColour(type),
    );
    return Object.assign(pip, { title: `${id}, ${type}`, ariaPressed: `${isSelected}`, tabIndex: -1 });
  });

  showText("searched", `${Math.round(countUntil(overview.covered, scene.t) * session.coverageCell ** 2)} m²`);
  const said = until(sayingsOf(overview), scene.t).at(-1);
  byId("said-card").hidden = !said;
  if (said) {
    showText("said-title", `Said at ${clockText(said[0])}`);
    showText("said", said[2].replace(/^says: /, ""));
  }
}

/**
 * Says which RAPs run, from the first time that a file is saved.
 * @param {Overview} overview
 * @param {number} time
 */
export function drawReload({ reloads }, time) {
  const past = until(reloads, time);
  byId("reload").hidden = !past.length;
  if (!past.length) return;
  const [seconds, accepted, message] = past[past.length - 1];
  const goodS = past.findLast(([, wasAccepted]) => wasAccepted)?.[0];
  const running = goodS === undefined ? "that the run began with" : `as saved at ${clockText(goodS)}`;
  const refusal = accepted ? "" : `The change of ${clockText(seconds)} was refused. `;
  byId("reload").className = `notice ${accepted ? "good" : "bad"}`;
  showText("reload-text", `${refusal}The RAPs ${running} are running.`);
  showText("reload-cause", message);
}
