import { Api, reasonOf } from "../shared/api.js";
import { COLOURS, typeColour } from "../shared/colours.js";
import {
  buttonById,
  byId,
  element,
  isTyping,
  newButton,
  showChip,
  showList,
  showText,
  tinted,
} from "../shared/dom.js";
import { FloorPlan, showLegend } from "../shared/plan.js";
import { boundsOf, endsOf } from "../shared/shapes.js";
import { Viewport } from "../shared/viewport.js";
import { folded } from "../shared/words.js";
import { drawPatches, drawProblem, drawSelection, drawShape, UNREACHABLE_COLOUR } from "./drawing.js";
import { Inspector } from "./inspector.js";
import { isArea, KINDS } from "./kinds.js";
import { Layout } from "./layout.js";
import { showReach, showShapes } from "./lists.js";
import { Sketching } from "./sketching.js";

const MARGIN_M = 0.3;
const SELECT_HINT =
  "Choose what to add. Or drag a shape to move it, and a selected one's corner to resize it.";
const TOOLS = /** @type {(ShapeKind | null)[]} */ ([null, ...Object.keys(KINDS)]);

/** Joins the layout to the map, the lists and the server, which judges each change. */
class Editor {
  #api;
  #robot;
  #plan;
  #layout = new Layout(() => this.#refresh());
  #viewport = new Viewport(() => this.#draw());
  #sketching;
  #inspector;
  /** @type {Review} */
  #review = { problems: [], patches: [], floorMap: null };
  /** @type {Shape[] | null} */
  #reviewed = null;
  #rubbedOut = "[]";
  #isReviewing = false;

  /**
   * @param {Api} api
   * @param {Opened} opened
   */
  constructor(api, opened) {
    const { name, mapName, floorMap, robot, types } = opened;
    this.#api = api;
    this.#robot = robot;
    for (const type of types) typeColour(type);
    showText("name", name);
    showText("subtitle", `on ${mapName}`);
    document.title = `${name} · Map editor`;
    this.#plan = new FloorPlan(floorMap);
    const corners = opened.shapes.flatMap(({ kind, numbers }) =>
      isArea(kind) ? endsOf(numbers) : [numbers],
    );
    this.#viewport.bounds = boundsOf([...this.#plan.corners, ...corners], MARGIN_M);
    this.#sketching = new Sketching(this.#layout, this.#viewport, types, () => this.#draw());
    this.#inspector = new Inspector(this.#layout, types);
    byId("undo").onclick = () => this.#layout.undo();
    byId("redo").onclick = () => this.#layout.redo();
    byId("save").onclick = () => this.#save();
    document.onkeydown = (event) => this.#key(event);
    addEventListener("beforeunload", (event) => this.#layout.isSaved || event.preventDefault());
    showLegend([
      ["out of reach", "patch", `${UNREACHABLE_COLOUR}88`],
      ["to mend", "ring", COLOURS.bad],
      ["forbidden or unexplored", "box", COLOURS.bad],
      ["rubbed out", "box", KINDS.erase.colour],
      ["room", "box", COLOURS.room],
      ["place", "diamond", COLOURS.place],
    ]);
    this.#layout.load(opened);
  }

  #refresh() {
    const [layout, { tool }] = [this.#layout, this.#sketching];
    const tools = TOOLS.map((kind) => ({ kind, isChosen: kind === tool }));
    showList("tools", tools, ({ kind, isChosen }) => {
      const parts = kind ? [element("span", "swatch"), KINDS[kind].title] : ["Select"];
      const button = newButton("", () => this.#choose(kind), ...parts);
      return tinted(
        Object.assign(button, { ariaPressed: `${isChosen}` }),
        kind ? KINDS[kind].colour : COLOURS.robot,
      );
    });
    showText("hint", tool ? KINDS[tool].hint : SELECT_HINT);
    this.#viewport.canvas.classList.toggle("drawing", Boolean(tool));
    showChip(
      "status",
      layout.isSaved ? { text: "Saved", tone: "good" } : { text: "Not saved", tone: "warn" },
    );
    buttonById("save").disabled = false;
    buttonById("undo").disabled = !layout.canUndo;
    buttonById("redo").disabled = !layout.canRedo;
    showShapes(layout);
    this.#inspector.show();
    this.#draw();
    this.#askForReview();
  }

  #draw() {
    const [pen, { shapes, selected }, { sketch }] = [this.#viewport.pen(), this.#layout, this.#sketching];
    drawPatches(pen, this.#review.patches);
    pen.grid();
    this.#plan.draw(pen);
    const still = shapes.filter((_, index) => index !== sketch?.index);
    for (const shape of sketch ? [...still, sketch.shape] : still) drawShape(pen, shape, this.#robot);
    this.#plan.drawPlaces(
      pen,
      {},
      shapes.map(({ kind, name }) => (kind === "places" ? folded(name) : kind)),
    );
    const faulty = this.#review.problems.map(({ shape }) => this.#reviewed?.[shape ?? -1]);
    for (const shape of still) if (faulty.includes(shape)) drawProblem(pen, shape);
    const chosen = sketch?.shape ?? shapes[selected ?? -1];
    if (chosen) drawSelection(pen, chosen);
    pen.finish();
  }

  /** One request is on its way at a time, and the next is about the layout as it is by then. */
  async #askForReview() {
    const { shapes } = this.#layout;
    if (this.#isReviewing || shapes === this.#reviewed) return;
    this.#isReviewing = true;
    showChip("reach", { text: "Checking" });
    const rubbedOut = JSON.stringify(
      shapes.flatMap(({ kind, numbers }) => (kind === "erase" ? [numbers] : [])),
    );
    try {
      this.#review = await this.#api.post("review", { shapes, with_floor: rubbedOut !== this.#rubbedOut });
      if (this.#review.floorMap)
        [this.#plan, this.#rubbedOut] = [new FloorPlan(this.#review.floorMap), rubbedOut];
      showReach(this.#review, shapes, this.#layout);
      showText("problem", "");
    } catch (error) {
      this.#review = { problems: [], patches: [], floorMap: null };
      showReach(this.#review, shapes, this.#layout);
      showChip("reach", { text: "Not checked", tone: "bad" });
      showText("problem", `This layout cannot be checked: ${reasonOf(error)}`);
    }
    [this.#isReviewing, this.#reviewed] = [false, shapes];
    this.#draw();
    this.#askForReview();
  }

  /** Nothing can be edited until the file's answer has replaced the layout. */
  async #save() {
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    const { shapes, version, isSaved } = this.#layout;
    if (isSaved || document.body.inert) return;
    document.body.inert = true;
    try {
      this.#layout.load(await this.#api.post("save", { shapes, version }));
    } catch (error) {
      showText("problem", `It was not saved: ${reasonOf(error)}`);
    }
    document.body.inert = false;
  }

  /** @param {ShapeKind | null} tool */
  #choose(tool) {
    this.#sketching.tool = tool;
    this.#layout.select(null);
    if (tool) this.#viewport.canvas.focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const key = `${event.ctrlKey || event.metaKey ? "ctrl+" : ""}${event.key.toLowerCase()}`;
    if (key === "ctrl+s") this.#save();
    else if (isTyping(event) || document.body.inert) return;
    else if (key === "ctrl+y" || (key === "ctrl+z" && event.shiftKey)) this.#layout.redo();
    else if (key === "ctrl+z") this.#layout.undo();
    else if (key === "delete" || key === "backspace") this.#layout.removeSelected();
    else if (key === "escape") this.#choose(null);
    else return;
    event.preventDefault();
  }
}

async function openEditor() {
  const api = new Api();
  try {
    /** @type {Opened} */
    const opened = await api.get("session");
    api.sessionId = opened.id;
    new Editor(api, opened);
  } catch (error) {
    showText("problem", `The mission cannot be opened: ${reasonOf(error)}`);
  }
}

openEditor();
