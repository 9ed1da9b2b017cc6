/** Keeps the moment on show, and joins the log to the views and the controls. */
class App {
  static LIVE_POLL_MS = 150;
  static IDLE_POLL_MS = 1000;

  #log = new Log();
  #views = null;
  #time = 0;
  #following = null; // the end of a live log; null until it is known whether the log is live
  #playing = false;
  #lastTick = 0;
  #drawing = false;
  #stale = false;
  #trouble = "";

  async poll() {
    try {
      await this.#log.refresh();
      this.#views ??= this.#build(this.#log.session);
      if (this.#trouble.startsWith("Lost")) this.#trouble = "";
      const { live, end, question } = this.#log.overview;
      this.#following ??= Boolean(live);
      if (this.#following) this.#time = end ?? 0;
      if (!live) this.#following = false;
      await this.#views.judge.show(live && question);
      this.#draw();
    } catch (error) {
      const closed = error instanceof TypeError && !this.#log.isFile;
      if (closed) this.#trouble = "Lost the console's server. `run-robot replay LOG --console` shows a session again.";
      else if (error.status !== 503) this.#trouble = error.message;
    }
    this.#showStatus();
    const eager = !this.#views || this.#log.overview.live;
    if (!this.#log.isFile) setTimeout(() => this.poll(), eager ? App.LIVE_POLL_MS : App.IDLE_POLL_MS);
  }

  #seek = (time) => {
    this.#time = Math.max(0, Math.min(time, this.#log.overview.end ?? 0));
    this.#following = false;
    this.#draw();
  };

  #command = async (body) => {
    this.#trouble = await this.#log.command(body).then(() => "", (error) => `The command was not taken: ${error.message}`);
    this.#showStatus();
  };

  /** Requests that come during a drawing are merged into one, so scrubbing never queues work. */
  #draw = async () => {
    this.#stale = true;
    if (this.#drawing || this.#log.overview.end === null) return;
    this.#drawing = true;
    try {
      while (this.#stale) {
        this.#stale = false;
        const { overview } = this.#log;
        this.#views.timeline.draw(this.#time, overview);
        const scene = await this.#log.sceneAt(this.#time);
        await drawCamera(scene);
        this.#views.map.draw(scene, overview);
        drawGauges(scene);
        drawTasks(scene);
        drawMemory(scene);
        drawStory(scene, this.#seek);
        byId("clock").textContent = `${clockText(scene.t)} / ${clockText(overview.end)}`;
        byId("follow").hidden = !overview.live || this.#following;
        byId("play").classList.toggle("playing", this.#playing || this.#following);
      }
    } catch (error) {
      this.#trouble ||= error.message;
      this.#showStatus();
    } finally {
      this.#drawing = false;
    }
  };

  #setPlaying(playing) {
    if (playing && this.#time >= this.#log.overview.end && !this.#log.overview.live) this.#time = 0;
    [this.#playing, this.#lastTick] = [playing, performance.now()];
    this.#seek(this.#time);
  }

  #tick = () => {
    if (this.#playing) {
      const [now, rate] = [performance.now(), Number(byId("rate").value)];
      this.#seek(this.#time + (Math.min(now - this.#lastTick, 250) / 1000) * rate);
      this.#log.prefetch(this.#time + rate / 2);
      this.#lastTick = now;
      const { end, live } = this.#log.overview;
      if (this.#time >= end) [this.#playing, this.#following] = [false, Boolean(live)];
    }
    requestAnimationFrame(this.#tick);
  };

  async #step(direction) {
    this.#playing = this.#following = false;
    this.#seek(await this.#log.neighbour(this.#time, direction));
  }

  #showStatus() {
    const { live, hold, report, truncated, replayed, divergence, paced, speed } = this.#log.overview;
    const holds = { pause: ["Paused", "warn"], "emergency-stop": ["Emergency stop", "bad"] };
    let [text, tone] = [truncated ? "Truncated log" : "Starting", truncated ? "warn" : ""];
    if (live) [text, tone] = this.#trouble.startsWith("Lost") ? ["Disconnected", "bad"] : (holds[hold] ?? ["Live", "good"]);
    else if (report) [text, tone] = [`${report.outcome}, ${report.delivered} delivered`, report.outcome === "completed" ? "good" : "warn"];
    Object.assign(byId("status"), { textContent: text, className: `chip ${tone}` });
    const verdict = { hidden: !replayed, textContent: replayed?.text, className: `chip ${replayed?.tone}` };
    Object.assign(byId("verdict"), verdict);
    const problem = this.#trouble || divergence?.text || replayed?.problem || "";
    byId("problem").hidden = !problem;
    if (byId("problem").textContent !== problem) byId("problem").textContent = problem;
    byId("controls").hidden = !live;
    byId("pause").textContent = hold ? "Resume" : "Pause";
    byId("pace-label").hidden = !paced;
    const pace = byId("pace");
    if (paced && document.activeElement !== pace) {
      pace.value = speed ?? "";
      if (pace.selectedIndex < 0) pace.add(new Option(`${speed}×`, speed, false, true), 0);
    }
  }

  #build(session) {
    const { mission, name, robot, seed, types } = session;
    types.forEach(typeColour);
    byId("task").textContent = mission.task;
    byId("subtitle").textContent = `${name} · ${robot === "sim" ? "simulator" : robot} · seed ${seed}`;
    document.title = `${name} · Pioneer console`;

    const order = (kind) => this.#command({ type: "order", kind });
    const togglePlay = () => this.#setPlaying(!this.#playing && !this.#following);
    byId("emergency").onclick = () => order("emergency-stop");
    byId("pause").onclick = () => order(byId("pause").textContent === "Resume" ? "resume" : "pause");
    byId("end").onclick = () => confirm("Stop the robot and end the mission?") && order("stop");
    byId("pace").onchange = ({ target }) => this.#command({ type: "speed", speed: Number(target.value) || null });
    byId("play").onclick = togglePlay;
    byId("back").onclick = () => this.#step(-1);
    byId("forward").onclick = () => this.#step(1);
    byId("follow").onclick = () => ([this.#playing, this.#following] = [false, true]);
    byId("search").oninput = this.#draw;
    byId("verdict").onclick = () => this.#log.overview.divergence && this.#seek(this.#log.overview.divergence.seconds);
    new ResizeObserver(this.#draw).observe(byId("map"));
    document.onkeydown = (event) => {
      if (event.key === "Escape" && this.#log.overview.live) order("emergency-stop");
      const typing = event.target.matches("select, input:not(#scrub)") || (event.key === " " && event.target.matches("button"));
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (typing || event.altKey || event.metaKey || !(direction || event.key === " ")) return;
      event.preventDefault();
      if (!direction) togglePlay();
      else if (event.shiftKey) this.#seek(this.#time + 10 * direction);
      else this.#step(direction);
    };
    requestAnimationFrame(this.#tick);
    return {
      map: new MapView(session, this.#draw),
      timeline: new Timeline(this.#seek),
      judge: new JudgeForm(types, this.#command),
    };
  }
}

new App().poll();
