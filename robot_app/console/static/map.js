/** The floor plan, drawn in metres with y north. Scroll to zoom, drag to move, double-click to fit. */
class MapView {
  static RECENT_TRAIL_S = 45;
  static COLOURS = { seen: "#1c3d47", path: "#4ade9b", sonar: "#f7c35a", robot: "#4cc2ff", truth: "#e3e9f2" };

  #canvas = byId("map");
  #coverage = document.createElement("canvas");
  #cellsDrawn = 0;
  #zoom = 1;
  #pan = [0, 0];
  #context;
  #pixel; // one screen pixel, in metres

  constructor(session, redraw) {
    this.mission = session.mission;
    this.cell = session.coverageCell;
    const plan = this.mission.floor_map ?? {};
    this.zones = Object.entries(this.mission.zones ?? {});
    this.walls = MapView.#strokes(plan.lines ?? []);
    this.spots = new Path2D();
    const size = Math.max(plan.point_size_m ?? 0, 0.04);
    for (const [x, y] of plan.points ?? []) this.spots.rect(x - size / 2, y - size / 2, size, size);
    this.forbidden = MapView.#strokes(plan.forbidden_lines ?? []);
    for (const corners of plan.forbidden_areas ?? []) this.forbidden.addPath(MapView.#line(corners, true));

    const boxes = [...(plan.lines ?? []), ...this.zones.map(([, zone]) => zone.area)];
    const points = [...boxes.flatMap((box) => [box.slice(0, 2), box.slice(2)]), ...(plan.points ?? [])];
    points.push(this.mission.home ?? [0, 0]);
    const extreme = (axis, pick) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis]);
    [this.left, this.bottom] = [extreme(0, Math.min) - 0.3, extreme(1, Math.min) - 0.3];
    [this.right, this.top] = [extreme(0, Math.max) + 0.3, extreme(1, Math.max) + 0.3];
    this.#listen(redraw);
    this.#showLegend(session.types);
  }

  draw(scene, overview) {
    const { context, width, height } = freshContext(this.#canvas);
    const scale = this.#zoom * Math.min(width / (this.right - this.left), height / (this.top - this.bottom));
    [this.#context, this.#pixel] = [context, 1 / scale];
    context.translate(width / 2 + this.#pan[0], height / 2 + this.#pan[1]);
    context.scale(scale, -scale);
    context.translate(-(this.left + this.right) / 2, -(this.bottom + this.top) / 2);
    context.lineJoin = context.lineCap = "round";

    this.#drawCoverage(overview.covered, scene.t);
    this.#drawPlan();
    const trail = overview.trail.slice(0, countUntil(overview.trail, scene.t)).map((row) => row.slice(1));
    const recent = trail.slice(countUntil(overview.trail, scene.t - MapView.RECENT_TRAIL_S));
    this.#stroke(MapView.#line(trail), "#4cc2ff2e", 1);
    this.#stroke(MapView.#line(recent), "#4cc2ff99", 1.5);
    this.#stroke(MapView.#line(scene.path ?? []), MapView.COLOURS.path, 2, [5, 5]);
    byId("truth-label").hidden = !scene.truePose;
    if (scene.truePose && byId("truth").checked) this.#drawTruth(scene);
    if (scene.pose) this.#drawRobot(scene);
    for (const [, type, x, y] of scene.litter ?? []) this.#fill(this.#dot(x, y, 4), typeColour(type));
    for (const [name, { area, takes }] of this.zones) {
      this.#label(name, (area[0] + area[2]) / 2, area[3] + 7 * this.#pixel, typeColour(takes[0]));
    }
  }

  /** One pixel a cell, painted once as time goes forward. */
  #drawCoverage(cells, time) {
    if (!cells.length) return;
    const { cell } = this;
    const count = countUntil(cells, time);
    const snap = (edge, centre) => centre - cell / 2 - Math.ceil((centre - edge) / cell) * cell;
    const [left, bottom] = [snap(this.left, cells[0][1]), snap(this.bottom, cells[0][2])];
    if (count < this.#cellsDrawn || !this.#cellsDrawn) {
      this.#coverage.width = Math.ceil((this.right - left) / cell);
      this.#coverage.height = Math.ceil((this.top - bottom) / cell);
      this.#cellsDrawn = 0;
    }
    const paint = this.#coverage.getContext("2d");
    paint.fillStyle = MapView.COLOURS.seen;
    for (const [, x, y] of cells.slice(this.#cellsDrawn, count)) {
      paint.fillRect(Math.floor((x - left) / cell), Math.floor((y - bottom) / cell), 1, 1);
    }
    this.#cellsDrawn = count;
    this.#context.imageSmoothingEnabled = false;
    this.#context.drawImage(this.#coverage, left, bottom, this.#coverage.width * cell, this.#coverage.height * cell);
  }

  #drawPlan() {
    const grid = [];
    const step = this.#pixel < 0.08 ? 1 : 10;
    for (let x = Math.ceil(this.left / step) * step; x < this.right; x += step) grid.push([x, this.bottom, x, this.top]);
    for (let y = Math.ceil(this.bottom / step) * step; y < this.top; y += step) grid.push([this.left, y, this.right, y]);
    this.#stroke(MapView.#strokes(grid), "#ffffff0b", 1);
    for (const [, { area, takes }] of this.zones) {
      this.#fill(MapView.#box(area), `${typeColour(takes[0])}26`);
      this.#stroke(MapView.#box(area), `${typeColour(takes[0])}aa`, 1);
    }
    this.#stroke(this.forbidden, "#ff6b6b99", 1, [4, 4]);
    this.#stroke(this.walls, "#a3b0c3", 1.75);
    this.#fill(this.spots, "#a3b0c3");
    if (this.mission.home) this.#label("home", ...this.mission.home.slice(0, 2), "#76849a");
  }

  #drawTruth(scene) {
    for (const area of scene.obstacles ?? []) {
      this.#fill(MapView.#box(area), "#76849a44");
      this.#stroke(MapView.#box(area), "#76849a", 1, [3, 3]);
    }
    for (const [kind, x, y] of scene.things ?? []) {
      const radius = kind === "person" ? 0.25 / this.#pixel : 6.5;
      const isLitter = knownTypes.includes(kind);
      this.#stroke(this.#dot(x, y, isLitter || kind === "person" ? radius : 3.5), isLitter ? typeColour(kind) : "#76849a", 1.25);
    }
    this.#atPose(scene.truePose, () => this.#stroke(this.#body(), `${MapView.COLOURS.truth}99`, 1));
  }

  #drawRobot({ pose, head, error, sonar }) {
    const { robot, sonar: sonarColour } = MapView.COLOURS;
    for (const { x, y } of sonar) {
      this.#stroke(MapView.#line([pose, [x, y]]), `${sonarColour}2a`, 1);
      this.#fill(this.#dot(x, y, 2), sonarColour);
    }
    this.#atPose(pose, () => {
      const camera = this.mission.robot?.camera ?? {};
      const half = ((camera.horizontal_fov_deg ?? 48.8) * Math.PI) / 360;
      const lens = camera.lens_forward_m ?? 0;
      const view = new Path2D();
      view.moveTo(lens, 0);
      view.arc(lens, 0, 2.5, head[0] - half, head[0] + half);
      const fade = this.#context.createRadialGradient(lens, 0, 0, lens, 0, 2.5);
      fade.addColorStop(0, `${robot}66`);
      fade.addColorStop(1, `${robot}08`);
      this.#fill(view, fade);
      this.#fill(this.#dot(0, 0, (2 * error) / this.#pixel), `${robot}22`);
      this.#fill(this.#body(), robot);
      const tip = this.mission.robot?.gripper?.tip_m ?? 0.32;
      this.#stroke(MapView.#strokes([[0.2, 0.11, tip, 0.11], [0.2, -0.11, tip, -0.11]]), robot, 2);
      this.#fill(MapView.#line([[0.14, 0], [-0.08, 0.1], [-0.08, -0.1]], true), "#04202f");
    });
  }

  #body() {
    const { front_m: front = 0.21, rear_m: rear = 0.3, width_m: width = 0.42 } = this.mission.robot?.body ?? {};
    const outline = new Path2D();
    outline.roundRect(-rear, -width / 2, front + rear, width, 0.13);
    return outline;
  }

  #atPose([x, y, heading], draw) {
    this.#context.save();
    this.#context.translate(x, y);
    this.#context.rotate(heading);
    draw();
    this.#context.restore();
  }

  #label(text, x, y, colour) {
    this.#atPose([x, y, 0], () => {
      this.#context.scale(this.#pixel, -this.#pixel);
      const style = { font: "600 10px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" };
      Object.assign(this.#context, style, { fillStyle: colour }).fillText(text, 0, 0);
    });
  }

  #stroke(path, colour, pixels, dashes = []) {
    this.#context.setLineDash(dashes.map((length) => length * this.#pixel));
    Object.assign(this.#context, { strokeStyle: colour, lineWidth: pixels * this.#pixel }).stroke(path);
  }

  #fill(path, colour) {
    Object.assign(this.#context, { fillStyle: colour }).fill(path);
  }

  #dot(x, y, pixels) {
    const path = new Path2D();
    path.arc(x, y, pixels * this.#pixel, 0, 2 * Math.PI);
    return path;
  }

  static #line(points, closed = false) {
    const path = new Path2D();
    for (const [x, y] of points) path.lineTo(x, y);
    if (closed) path.closePath();
    return path;
  }

  static #box([left, bottom, right, top]) {
    return MapView.#line([[left, bottom], [right, bottom], [right, top], [left, top]], true);
  }

  static #strokes(segments) {
    const path = new Path2D();
    for (const [x1, y1, x2, y2] of segments) {
      path.moveTo(x1, y1);
      path.lineTo(x2, y2);
    }
    return path;
  }

  #showLegend(types) {
    const { path, sonar } = MapView.COLOURS;
    const entries = [...types.map((type) => [type, typeColour(type)]), ["path", path], ["sonar", sonar], ["floor seen", "#2f6777"]];
    for (const [name, colour] of entries) {
      byId("legend").appendChild(element("span", "", name)).style.setProperty("--tone", colour);
    }
  }

  #listen(redraw) {
    const canvas = this.#canvas;
    const move = (zoom, pan) => {
      [this.#zoom, this.#pan] = [zoom, pan];
      redraw();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const zoom = Math.min(60, Math.max(1, this.#zoom * Math.exp(-event.deltaY / 400)));
      const anchor = [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
      move(zoom, anchor.map((at, axis) => at + ((this.#pan[axis] - at) * zoom) / this.#zoom));
    };
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (buttons) move(this.#zoom, [this.#pan[0] + movementX, this.#pan[1] + movementY]);
    };
    canvas.ondblclick = () => move(1, [0, 0]);
    byId("truth").onchange = redraw;
  }
}
