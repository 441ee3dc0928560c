// Answers requests away from the page, so that one which never ends can be stopped.

import { execute } from "./machine.js";

/** @typedef {{ stream: string, text: string } | { status: number | null }} Reply */

/** A program can print without end. */
const MOST_PRINTED = 200_000;
const TERMINAL = ["/dev/stdout", "/dev/stderr"];

/** @param {Reply} reply */
function send(reply) {
  self.postMessage(reply);
}

/** @param {unknown} error */
function describe(error) {
  // Firefox has a type of its own for this.
  const isTooDeep = error instanceof RangeError || (error instanceof Error && error.name === "InternalError");
  return isTooDeep
    ? "error: this needs more stack or memory than the browser gives; the terminal has more"
    : `error: mayhap broke off, which it does here if it needs more than 4 GiB of memory (${error})`;
}

self.addEventListener("message", async ({ data: { module, request } }) => {
  /** @type {Map<string, TextDecoder>} A character can be split between two writes. */
  const decoders = new Map();
  let room = request.words === null ? Infinity : MOST_PRINTED;
  /** @type {(stream: string, bytes: Uint8Array) => void} */
  const write = (stream, bytes) => {
    const isLimited = TERMINAL.includes(stream);
    if (isLimited && room < 0) return;
    const decoder = decoders.get(stream) ?? new TextDecoder();
    decoders.set(stream, decoder);
    send({ stream, text: decoder.decode(isLimited ? bytes.subarray(0, room) : bytes, { stream: true }) });
    if (isLimited) room -= bytes.length;
    if (isLimited && room < 0) send({ stream, text: `\n… Only the first ${MOST_PRINTED} bytes are shown.\n` });
  };
  try {
    send({ status: await execute(module, request, write) });
  } catch (error) {
    send({ stream: "/dev/stderr", text: `\n${describe(error)}\n` });
    send({ status: null });
  }
});
