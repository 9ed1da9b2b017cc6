const WRITE_DELAY_MS = 300; // browsers limit how often a page may change its address

/** Keeps the moment, the tab and the selected item in the address, for a reload or a link. */
export class Address {
  #logName;
  #wanted = "";
  #timer = 0;

  /** @param {string} logName */
  constructor(logName) {
    this.#logName = logName;
  }

  /** What another log on the same port left in the address is ignored. */
  read() {
    const given = new URLSearchParams(location.hash.slice(1));
    const isOurs = (given.get("log") ?? this.#logName) === this.#logName;
    const get = (/** @type {string} */ key) => (isOurs ? given.get(key) : null);
    const time = Number.parseFloat(get("t") ?? "");
    return { time: Number.isNaN(time) ? null : time, tab: get("tab"), item: get("item") };
  }

  /** @param {{time: number | null, tab: string, item: string | null}} view */
  write({ time, tab, item }) {
    const parts = new URLSearchParams({ log: this.#logName, tab });
    if (item !== null) parts.set("item", item);
    if (time !== null) parts.set("t", `${time}`);
    if (`${parts}` === this.#wanted) return;
    this.#wanted = `${parts}`;
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      history.replaceState(null, "", `#${this.#wanted}`);
    }, WRITE_DELAY_MS);
  }
}
