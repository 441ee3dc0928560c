// Runs one command in the WebAssembly build of `mayhap`. The other side of this is `src/workflow/worker.rs`.

/**
 * @typedef {object} Request
 * @property {string[] | null} words The command line after `mayhap`. With none, the outline of each file is printed.
 * @property {Record<string, string>} files
 */

/**
 * Each command gets an instance of its own, as it would get a process.
 * @param {WebAssembly.Module} module
 * @param {Request} request
 * @param {(stream: string, bytes: Uint8Array) => void} write The bytes last only for the call.
 * @returns {Promise<number>} The exit status.
 */
export async function execute(module, request, write) {
  const json = new TextEncoder().encode(JSON.stringify(request, wellFormed));
  /** @type {(start: number, size: number) => Uint8Array} */
  const view = (start, size) => new Uint8Array(memory.buffer, start >>> 0, size >>> 0);
  const playground = {
    milliseconds: () => performance.now(),
    request_size: () => json.length,
    copy_request: (/** @type {number} */ start) => view(start, json.length).set(json),
    /** @type {(name: number, nameSize: number, start: number, size: number) => void} */
    write_stream: (name, nameSize, start, size) =>
      write(new TextDecoder().decode(view(name, nameSize)), view(start, size)),
  };
  const { exports } = await WebAssembly.instantiate(module, { playground });
  const { memory, main } = /** @type {{ memory: WebAssembly.Memory, main: () => number }} */ (exports);
  return main();
}

/**
 * Half of a surrogate pair has no form in UTF-8.
 * @param {string} _key
 * @param {unknown} value
 */
function wellFormed(_key, value) {
  return typeof value === "string" ? value.toWellFormed() : value;
}
