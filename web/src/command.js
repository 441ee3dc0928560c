// Reads and changes a command line. It is the one place where options are kept, and the form only edits it.

/** @typedef {{ name: string, parameters: { name: string, type: string }[] }} Signature */

export const COMMANDS = ["outcomes", "explain", "compare", "run", "verify"];
/** Those that make one call. */
export const CALLS = ["outcomes", "explain", "run"];

/**
 * The values that an option is given, and the other words.
 * @param {string[]} words
 * @param {string} option
 */
function separate(words, option) {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  /** @type {{ values: string[], others: string[] }} */
  const { values, others } = { values: [], others: [] };
  for (let index = 0; index < end; index += 1) {
    const word = words[index];
    if (word === option) values.push(...words.slice(++index, index + 1));
    else if (word.startsWith(`${option}=`)) values.push(word.slice(option.length + 1));
    else others.push(word);
  }
  return { values, others, tail: words.slice(end) };
}

/**
 * @param {string[]} words
 * @param {string} option
 */
export function valuesOf(words, option) {
  return separate(words, option).values;
}

/**
 * @param {string[]} words
 * @param {string} option
 * @param {string[]} values
 */
export function withValues(words, option, values) {
  const { values: old, others, tail } = separate(words, option);
  const isSame = old.length === values.length && old.every((value, index) => value === values[index]);
  return isSame ? words : [...others, ...values.flatMap((value) => [option, value]), ...tail];
}

/**
 * @param {string[]} words
 * @param {string} flag
 * @param {boolean} isGiven
 */
export function withFlag(words, flag, isGiven) {
  return [...words.filter((word) => word !== flag), ...(isGiven ? [flag] : [])];
}

/**
 * Another command, with those of the options that it has too.
 * @param {string[]} words
 * @param {string} command
 * @param {string[]} files
 */
export function withCommand(words, command, files) {
  const isCall = CALLS.includes(command) && CALLS.includes(words[0]);
  const kept = [...(isCall ? ["--function", "--arg"] : []), ...(command === "verify" ? [] : ["--semantics", "--set"])];
  return kept.reduce((made, option) => withValues(made, option, valuesOf(words, option)), [command, ...files]);
}

/**
 * The function that the command calls.
 * @param {string[]} words
 * @param {Signature[]} functions
 */
export function callee(words, functions) {
  const [wanted] = valuesOf(words, "--function");
  const named = functions.find(({ name }) => name === (wanted?.replace(/^@/, "") ?? "main"));
  return named ?? (wanted === undefined && functions.length === 1 ? functions[0] : undefined);
}

/** @param {string} type */
function zero(type) {
  return /^i\d+$/.test(type) ? "0" : type.startsWith("ptr") ? "null" : "zeroinitializer";
}

/**
 * Follows an edit of the text, so that the command names functions that exist and gives each parameter a value.
 * @param {string[]} words
 * @param {Signature[]} functions
 * @param {Signature[]} earlier Those before the edit. A function that was renamed is still in its place.
 */
export function fitted(words, functions, earlier) {
  const successor = (/** @type {string | undefined} */ name) =>
    functions.find((own) => own.name === name) ?? functions[earlier.findIndex((own) => own.name === name)];
  if (words[0] === "compare") {
    const follow = (/** @type {string[]} */ made, /** @type {string} */ option) =>
      withValues(made, option, valuesOf(made, option).map((name) => successor(name)?.name ?? name));
    return ["--src-fn", "--tgt-fn"].reduce(follow, words);
  }
  if (!CALLS.includes(words[0]) || functions.length === 0) return words;
  const known = callee(words, functions);
  const called = known ?? successor(callee(words, earlier)?.name) ?? functions[0];
  const named = known ? words : withValues(words, "--function", [called.name]);
  const given = valuesOf(words, "--arg");
  const isProgram = called.name === "main" && given.length === 0;
  const values = called.parameters.map(({ type }, index) => given[index] ?? zero(type));
  return isProgram ? named : withValues(named, "--arg", values);
}
