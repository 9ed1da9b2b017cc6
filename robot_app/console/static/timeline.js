/** The whole session at a glance: a band for each thing carried, and a tick for each failure or order. */
class Timeline {
  static TICK_COLOURS = { failure: "#ff6b6b", operator: "#f7c35a", ending: "#e3e9f2", divergence: "#ff3df2" };
  static RULER_STEPS_S = [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 86400];

  #marks = [];
  #end = 0;

  constructor(seek) {
    const scrub = byId("scrub");
    scrub.oninput = () => seek(scrub.valueAsNumber);
    scrub.onpointermove = (event) => this.#showTip(event.offsetX, scrub.clientWidth);
    scrub.onpointerleave = () => (byId("tip").hidden = true);
  }

  draw(time, { end, marks, divergence }) {
    this.#end = end;
    this.#marks = divergence ? [...marks, [divergence.seconds, "divergence", "the replay diverges"]] : marks;
    Object.assign(byId("scrub"), { max: end, value: time });
    const { context, width } = freshContext(byId("marks"));
    const across = (seconds) => 1.5 + (seconds / (end || 1)) * (width - 3);
    const paint = (colour, left, top, right, bottom) => {
      Object.assign(context, { fillStyle: colour }).fillRect(left, top, right - left, bottom - top);
    };
    paint("#141a24", 0, 2, width, 28);
    paint("#1f2c3f", 0, 2, across(time), 28);

    const step = Timeline.RULER_STEPS_S.find((seconds) => across(seconds) > 70) ?? end;
    context.font = "10px system-ui, sans-serif";
    for (let seconds = 0; step && across(seconds) < width - 30; seconds += step) {
      paint("#273142", across(seconds), 28, across(seconds) + 1, 42);
      Object.assign(context, { fillStyle: "#76849a" }).fillText(clockText(seconds, 0), across(seconds) + 4, 41);
    }
    let grasp = null;
    for (const [seconds, kind, text] of [...this.#marks, [end, "release"]]) {
      if (kind === "grasp") grasp = { seconds, colour: typeColour(text) };
      else if (kind === "release" && grasp) paint(grasp.colour, across(grasp.seconds), 16, across(seconds) + 1, 25);
      else if (kind !== "release") paint(Timeline.TICK_COLOURS[kind], across(seconds) - 1, 5, across(seconds) + 1, 13);
      if (kind === "release") grasp = null;
    }
  }

  #showTip(x, width) {
    const time = Math.max(0, (x / width) * this.#end);
    const near = this.#marks.filter(([seconds]) => Math.abs(seconds - time) < (4 * this.#end) / width).at(-1);
    const words = near && (["grasp", "release"].includes(near[1]) ? `${near[1]} ${near[2]}` : near[2]);
    const tip = byId("tip");
    Object.assign(tip, { hidden: false, textContent: near ? `${clockText(near[0])}  ${words}` : clockText(time) });
    tip.style.left = `${Math.max(0, Math.min(x - tip.offsetWidth / 2, width - tip.offsetWidth))}px`;
  }
}
