const OTHER_SESSION = 412;

/** The server answered, and the answer is no. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Refusal ? error.message : "the server did not answer.");

/** The server that sent this page. A port is used again, so each request names the session that it means. */
export class Api {
  sessionId = "";

  /**
   * @param {string} path
   * @returns {Promise<any>}
   */
  get(path) {
    return this.#request(path, {}, {});
  }

  /**
   * @param {string} path
   * @param {object} body
   * @returns {Promise<any>}
   */
  post(path, body) {
    const options = { method: "POST", body: JSON.stringify(body) };
    return this.#request(path, options, { "Content-Type": "application/json" });
  }

  /**
   * @param {string} path
   * @param {RequestInit} options
   * @param {Record<string, string>} headers
   */
  async #request(path, options, headers) {
    if (this.sessionId) headers["Console-Session"] = this.sessionId;
    const response = await fetch(`api/${path}`, { ...options, headers });
    if (response.status === OTHER_SESSION) {
      history.replaceState(null, "", location.pathname);
      location.reload();
    }
    if (!response.ok) throw new Refusal(await response.text(), response.status);
    return response.status === 204 ? null : response.json();
  }
}
