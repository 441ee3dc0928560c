// The page's end of a worker.

/** @import { Request } from "./machine.js" */
/** @import { Reply } from "./worker.js" */

/**
 * @typedef {object} Answer
 * @property {string} text What a terminal would show, with its colours.
 * @property {boolean} hasNotes Whether some of that went to standard error.
 * @property {string} page What was written to `PAGE`.
 * @property {number | null} status None if the command did not come to its end.
 */

/** The name to give to `--html`. */
export const PAGE = "/dev/fd/3";

const compiled = fetch("mayhap.wasm").then(async (response) => {
  if (!response.ok) throw new Error(`the server answers ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
});

/** Runs one request at a time. A new one stops the last. */
export class Runner {
  /** @type {Worker | null} */
  #worker = new Worker("worker.js");
  /** @type {(() => void) | null} Ends the request that is being answered. */
  #abandon = null;

  /**
   * @param {Request} request
   * @param {(answer: Answer) => void} [progress] Called whenever there is more text.
   * @returns {Promise<Answer>}
   */
  run(request, progress) {
    this.stop();
    const worker = (this.#worker ??= new Worker("worker.js"));
    /** @type {Answer} */
    const answer = { text: "", hasNotes: false, page: "", status: null };
    return new Promise((resolve) => {
      const fail = (/** @type {unknown} */ cause) => {
        answer.text += `error: mayhap cannot be loaded: ${cause}\n`;
        if (this.#worker === worker) this.stop();
      };
      this.#abandon = () => resolve(answer);
      worker.onerror = () => fail("its worker does not start");
      worker.onmessage = (/** @type {MessageEvent<Reply>} */ { data }) => {
        if ("status" in data) {
          this.#abandon = null;
          resolve({ ...answer, status: data.status });
        } else if (data.stream === PAGE) {
          answer.page += data.text;
        } else {
          answer.text += data.text;
          answer.hasNotes ||= data.stream === "/dev/stderr";
          progress?.(answer);
        }
      };
      compiled.then((module) => worker.postMessage({ module, request }), fail);
    });
  }

  /** The request that is running, if any, ends with what it has printed so far. */
  stop() {
    if (!this.#abandon || !this.#worker) return;
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#abandon();
    this.#worker = this.#abandon = null;
  }
}
