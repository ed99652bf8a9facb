// Checks on what callers pass. They forgive spelling as the Python package does.

import { VOCABULARY } from "./data.js";
import { invalid, shown } from "./errors.js";

/** Lower case without accents, emoji selectors or invisible characters. @param {string} text */
export function fold(text) {
  const same = Array.from(text, (letter) => VOCABULARY.same[letter] ?? letter).join("");
  return same
    .normalize("NFKD")
    .replace(/[\p{Mn}\p{Cf}]/gu, "")
    .toLowerCase();
}

/** @param {string} text */
const bare = (text) => fold(text.slice(0, 200)).replace(/[\s_-]+/g, "");

/**
 * The known name that this is, whatever its case, accents, spaces and hyphens.
 * @param {unknown} value @param {readonly string[]} known
 */
export function spelled(value, known) {
  if (typeof value !== "string") return undefined;
  if (known.includes(value)) return value;
  const wanted = bare(value);
  return known.find((name) => bare(name) === wanted);
}

/** @param {string} name @param {unknown} value @param {readonly string[]} known */
export function oneOf(name, value, known) {
  const clean = spelled(value, known);
  if (clean !== undefined) return clean;
  throw invalid(`${name} must be one of ${known.map(shown).join(", ")}, not ${shown(value)}`);
}

/** The whole number that 5, 5n or " +5 " stands for. @param {unknown} value */
export function asBigInt(value) {
  if (typeof value === "bigint") return value;
  if (typeof value === "number") return Number.isInteger(value) ? BigInt(value) : undefined;
  const digits = typeof value === "string" && /^([-+]?\d{1,18})(\.0)?$/.exec(fold(value).trim());
  return digits ? BigInt(digits[1]) : undefined;
}

/** @param {string} name @param {unknown} value @param {number} low @param {number} high */
export function wholeNumber(name, value, low, high) {
  const number = Number(asBigInt(value));
  if (low <= number && number <= high) return number;
  throw invalid(`${name} must be a whole number from ${low} to ${high}, not ${shown(value)}`);
}

/** @param {string} name @param {unknown} value */
export function flag(name, value) {
  if (typeof value === "boolean") return value;
  const word = spelled(value, Object.keys(VOCABULARY.flags));
  if (word !== undefined) return VOCABULARY.flags[word];
  throw invalid(`${name} must be true or false, not ${shown(value)}`);
}

/** @param {unknown} value @returns {value is Record<string, unknown>} */
export const isRecord = (value) => Object.prototype.toString.call(value) === "[object Object]";

/**
 * An object's values under their clean keys. A key whose value is undefined is left out.
 * @param {string} what @param {unknown} given @param {readonly string[]} known
 */
export function withCleanKeys(what, given, known) {
  if (!isRecord(given)) throw invalid(`${what} must be an object, not ${shown(given)}`);
  /** @type {Record<string, unknown>} */
  const clean = {};
  for (const [typed, value] of Object.entries(given)) {
    const key = spelled(typed, known);
    if (!key)
      throw invalid(`${what}: unknown key ${shown(typed)}; the keys are ${known.join(", ")}`);
    if (key in clean) throw invalid(`${what}: ${key} is given twice`);
    if (value !== undefined) clean[key] = value;
  }
  return clean;
}
