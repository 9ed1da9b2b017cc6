import { Api } from "../shared/api.js";
import { byId } from "../shared/dom.js";

const KEPT_SEGMENTS = 40;
const SONAR_MEMORY_S = 0.6;
const HISTORIES = /** @type {const} */ ([
  "trail",
  "covered",
  "carries",
  "events",
  "steps",
  "standings",
  "reloads",
]);

/** @param {string} text */
export const base64Blob = (text) => new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))]);

/** @param {string} text */
function unpack(text) {
  return new Response(base64Blob(text).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** The log, from the server or from the page itself. It comes in segments of a few seconds. */
export class Log {
  /** @type {{session: string, overview: string, segments: string[]} | null} */
  #embedded = JSON.parse(byId("embedded").textContent);
  /** @type {Map<number, Promise<Moment[]>>} */
  #segments = new Map();
  /** @type {number | null} */
  #askedMs = null;

  api = new Api();
  /** @type {Session | null} */
  session = null;
  /**
   * The log's end was written no earlier than this. It is null until the log is seen to grow.
   * @type {number | null}
   */
  grewMs = null;
  /** @type {Overview} */
  overview = {
    end: null,
    trail: [],
    covered: [],
    carries: [],
    events: [],
    steps: [],
    standings: [],
    reloads: [],
  };

  get isFile() {
    return this.#embedded !== null;
  }

  async refresh() {
    const file = this.#embedded;
    /** @type {Session} */
    const session = this.session ?? (await (file ? unpack(file.session) : this.api.get("session")));
    [this.session, this.api.sessionId] = [session, session.id ?? ""];
    const [before, askedMs] = [this.overview, performance.now()];
    const now = await (file ? unpack(file.overview) : this.api.get(`overview?after=${before.end ?? -1}`));
    for (const key of HISTORIES) now[key] = now[key].length ? [...before[key], ...now[key]] : before[key];
    now.live &&= !now.report;
    if (now.end !== before.end) {
      this.#segments.delete(this.#indexAt(before.end ?? 0));
      this.grewMs = this.#askedMs;
    }
    [this.overview, this.#askedMs] = [now, askedMs];
    return session;
  }

  /**
   * Everything to draw at `time`: the segment's first moment, with the later changes laid over it.
   * @param {number} time
   * @returns {Promise<Scene>}
   */
  async sceneAt(time) {
    const [first, ...later] = await this.#segment(this.#indexAt(time));
    const lasting = { t: first.t };
    const facts = new Map();
    const echoes = new Map();
    for (const moment of [first, ...later.filter(({ t }) => t <= time + 1e-6)]) {
      Object.assign(lasting, moment);
      for (const [asserted, text, owner, since] of moment.facts ?? []) {
        if (asserted) facts.set(`${owner} ${text}`, { text, owner, since });
        else facts.delete(`${owner} ${text}`);
      }
      for (const [sonar, x, y] of moment.sonar ?? []) echoes.set(sonar, [x, y, moment.t]);
    }
    const recent = [...echoes.values()].filter(([, , heard]) => lasting.t - heard < SONAR_MEMORY_S);
    return { ...lasting, facts: [...facts.values()], echoes: recent };
  }

  /**
   * The time of the cycle after (+1) or before (-1) the one shown at `time`.
   * @param {number} time
   * @param {number} direction
   */
  async neighbour(time, direction) {
    const [index, last] = [this.#indexAt(time), this.#indexAt(Infinity)];
    const nearby = [index - 1, index, index + 1].filter((each) => each >= 0 && each <= last);
    const segments = await Promise.all(nearby.map((each) => this.#segment(each)));
    const times = [...new Set(segments.flat().map((moment) => moment.t))];
    const shown = times.findLastIndex((each, position) => each <= time + 1e-6 || position === 0);
    return times[shown + direction] ?? times[shown];
  }

  /** @param {number} time */
  prefetch(time) {
    this.#segment(this.#indexAt(time)).catch(() => {});
  }

  /** @param {number} time */
  #indexAt(time) {
    return Math.floor(Math.min(time, this.overview.end ?? 0) / (this.session?.segmentSeconds ?? Infinity));
  }

  /**
   * @param {number} index
   * @returns {Promise<Moment[]>}
   */
  #segment(index) {
    const kept = this.#segments.get(index);
    if (kept) return kept;
    const loading = this.#embedded
      ? unpack(this.#embedded.segments[index])
      : this.api.get(`segment/${index}`);
    loading.catch(() => this.#segments.delete(index));
    this.#segments.set(index, loading);
    const [oldest] = this.#segments.keys();
    if (this.#segments.size > KEPT_SEGMENTS) this.#segments.delete(oldest);
    return loading;
  }
}
