import { typeColour } from "../shared/colours.js";
import { buttonById, byId, showText } from "../shared/dom.js";
import { clockText } from "../shared/words.js";
import { Address } from "./address.js";
import { drawCamera } from "./camera.js";
import { Breakpoints, QueryForm } from "./debugging.js";
import { EventList } from "./events.js";
import { Forking } from "./forking.js";
import { drawGlance, drawReload } from "./glance.js";
import { ItemList } from "./items.js";
import { JudgeForm } from "./judge.js";
import { MapView } from "./map.js";
import { drawMemory, drawTasks } from "./panels.js";
import { showReport } from "./report.js";
import { Tabs } from "./tabs.js";
import { Talk } from "./talk.js";
import { Timeline } from "./timeline.js";

/** @import { Log } from "./log.js" */
/** @import { Playhead } from "./playhead.js" */

/** Every panel of one session, and what is selected in them. */
export class Views {
  /** @type {string | null} */
  #selected = null;
  #hasReport = false;
  #isNew = true;

  /**
   * @param {Session} session
   * @param {Log} log
   * @param {Playhead} playhead
   * @param {Send} send
   * @param {() => void} redraw
   */
  constructor(session, log, playhead, send, redraw) {
    const { mission, name, robot, seed, types, origin, frameGapSeconds } = session;
    for (const type of types) typeColour(type);
    showText("task", mission.task ?? "");
    const source = robot === "sim" ? `simulator · seed ${seed}` : robot;
    const forked =
      origin && `${origin.estimate ? "an estimate, " : ""}forked at ${clockText(origin.seconds)}`;
    showText("subtitle", [name, forked, source].filter(Boolean).join(" · "));
    showText(
      "thinned",
      frameGapSeconds ? `This file keeps a frame every ${frameGapSeconds.toFixed(1)} s.` : "",
    );
    document.title = `${name} · Pioneer console`;

    this.session = session;
    this.log = log;
    this.playhead = playhead;
    this.redraw = redraw;
    this.address = new Address(name);
    this.tabs = new Tabs(redraw);
    this.map = new MapView(session, redraw, this.#select);
    this.timeline = new Timeline(playhead.seek);
    this.items = new ItemList(this.#select, playhead.goTo);
    this.events = new EventList(playhead.goTo, redraw);
    this.judge = new JudgeForm(types, send);
    this.talk = new Talk(send, playhead.goTo);
    this.breakpoints = new Breakpoints(send);
    this.query = new QueryForm(log.api);
    this.forking = new Forking(log.api, redraw);

    byId("search").oninput = byId("reasons").onchange = redraw;
    byId("verdict").onclick = () => {
      playhead.goTo(log.overview.divergence?.seconds ?? playhead.time);
      byId("divergence").toggleAttribute("open", true);
    };
    byId("fork-here").onclick = () => {
      this.forking.start(playhead.time);
      this.tabs.select("fork");
      byId("divergence").toggleAttribute("open", false); // the tracks need the room
    };
    addEventListener("hashchange", () => this.#obeyAddress());
  }

  /** Shows what belongs to the log's end, whichever moment is on show. */
  async catchUp() {
    const { overview, isFile } = this.log;
    const { live, mayCommand, report, fork, divergence } = overview;
    this.tabs.offer({ report, debug: live && mayCommand, fork: fork && !live });
    byId("query-form").hidden = isFile || !mayCommand;
    buttonById("verdict").disabled = !divergence;
    const [title = "", ...lines] = divergence?.text.split("\n") ?? [];
    byId("divergence").hidden = !divergence;
    showText("divergence-title", title);
    showText("divergence-text", lines.join("\n"));
    if (report && !this.#hasReport) {
      showReport(report);
      this.tabs.select("report");
      this.#hasReport = true;
    }
    if (this.#isNew) {
      this.#isNew = false;
      this.#obeyAddress();
      if (!isFile) this.forking.resume();
    }
    this.talk.show(overview);
    this.breakpoints.show(overview);
    await this.judge.show(overview);
  }

  drawTimeline() {
    this.timeline.draw(this.playhead.time, this.log.overview, this.forking.fork, this.#selected);
  }

  /**
   * @param {Scene} scene
   * @param {Overview} overview
   */
  async draw(scene, overview) {
    const { playhead, tabs } = this;
    const selected = this.#selected;
    await drawCamera(scene);
    this.map.draw(scene, overview, this.forking.fork, selected);
    drawGlance(scene, overview, this.session, {
      isPresent: playhead.isFollowing,
      selected,
      select: this.#select,
    });
    drawReload(overview, scene.t);
    drawTasks(scene);
    this.forking.show(overview);
    if (tabs.selected === "items") this.items.draw(scene.t, overview, selected);
    if (tabs.selected === "events") this.events.draw(scene.t, overview);
    if (tabs.selected === "talk") this.talk.draw(scene.t, overview);
    if (tabs.selected === "memory") {
      drawMemory(scene);
      this.query.draw(scene.t);
    }
    showText("clock", `${clockText(scene.t)} / ${clockText(overview.end ?? 0)}`);
    byId("follow").hidden = !overview.live || playhead.isFollowing;
    byId("play").classList.toggle("playing", playhead.isPlaying || playhead.isFollowing);
    buttonById("previous-failure").disabled = playhead.failureTowards(-1) === undefined;
    buttonById("next-failure").disabled = playhead.failureTowards(1) === undefined;
    const time = playhead.wasMoved && !playhead.isFollowing ? scene.t : null;
    this.address.write({ time, tab: tabs.selected, item: selected });
  }

  #select = (/** @type {string | null} */ id) => {
    this.#selected = id;
    if (id !== null) this.tabs.select("items");
    this.redraw();
  };

  #obeyAddress() {
    const { time, tab, item } = this.address.read();
    this.#select(item);
    if (tab !== null) this.tabs.select(tab);
    if (time !== null) this.playhead.goTo(time);
  }
}
