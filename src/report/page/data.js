// The data that `explain/html.rs` gives a page.

/** @typedef {"defined" | "undef" | "poison"} State */
/** @typedef {{ name: string, line: number, text: string, state: State, bits: string[] }} Binding */
/** @typedef {{ kinds: string[], taken: string }} Choice */

/**
 * @typedef {object} MemoryObject
 * @property {string} id
 * @property {string} name
 * @property {number} size
 * @property {boolean} alive
 * @property {Record<string, string[]>} rows Some of its bytes, by offset.
 * @property {number | null} written The offset of a row that the step wrote.
 */

/**
 * @typedef {object} Step
 * @property {number} number
 * @property {number} skipped How many steps are left out before it.
 * @property {number} thread
 * @property {number} line
 * @property {string} instruction
 * @property {{ step: number | null, text: string } | null} source For a load among threads, the store that it read.
 * @property {string} effect
 * @property {number} depth That of the innermost frame after it.
 * @property {string} function
 * @property {boolean} is_call
 * @property {Binding[]} registers Those that it set.
 * @property {Binding[]} recalled Some that were set in the steps that are left out.
 * @property {{ text: string, rule: string } | null} cause Why it made poison.
 * @property {MemoryObject[]} objects Those that it changed, or brought into view.
 * @property {string} output
 * @property {Choice | null} choice
 */

/** @typedef {{ step: number, skipped: number, line: number, instruction: string }} Stop */
/** @typedef {{ state: State, origin: string, stops: Stop[] }} Path */

/**
 * One execution.
 * @typedef {object} Walk
 * @property {string} witness
 * @property {Step[]} steps
 * @property {string} outcome
 * @property {string | null} rule
 * @property {boolean | null} is_allowed
 * @property {Path | null} path
 */

/** @typedef {"allowed" | "not-allowed" | "not-all-allowed" | "not-judged"} Standing */
/** @typedef {{ text: string, walk: number | null, standing: Standing | null }} Row */
/** @typedef {{ line: number, step: number, instruction: string, note: string, operands: [string, string][] }} Clue */

/**
 * One function, with what it does on one input.
 * @typedef {object} Side
 * @property {string | null} role
 * @property {string} file
 * @property {[number, string][]} lines
 * @property {string} heading
 * @property {Row[]} rows
 * @property {Walk[]} walks
 * @property {Clue[]} clues
 * @property {string[]} notices
 */

/**
 * @typedef {object} Heading
 * @property {string} title
 * @property {string | null} verdict
 * @property {string | null} file
 * @property {string | null} profile
 * @property {boolean} is_reversed
 */

/**
 * One call, one comparison, or a file that gave none.
 * @typedef {Heading & { failure: string | null, reason: string, summary: string[], sides: Side[] }} Section
 */

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {Record<string, string>} rules The statement of each rule that is named.
 * @property {string[]} profiles The names of all, in their order.
 * @property {Section[]} sections
 * @property {Heading[]} overview Those of all sections, and of any that found no room.
 */

export {};
