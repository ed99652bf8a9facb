// A game and its house rules, checked.

import { flag, isRecord, oneOf, spelled, wholeNumber } from "./checks.js";
import { DEFAULT_GAME, GAMES, PRESETS, SPECS, USUAL_RULES } from "./data.js";
import { invalid, shown } from "./errors.js";

/** @import { HouseRule, HouseRules } from "../index.js" */
/** @import { Spec } from "./data.js" */
/** @typedef {Spec & Required<HouseRules> & { game: string, given: HouseRules }} Rules */

/** @param {unknown} game */
export const gameName = (game = DEFAULT_GAME) => oneOf("game", game, Object.keys(GAMES));

/** @param {unknown} game @param {unknown} wanted House rules, or a preset's name. @returns {Rules} */
export function rulesOf(game, wanted) {
  const name = gameName(game);
  /** @type {Record<string, unknown>} */
  const given = {};
  for (const [typed, value] of Object.entries(keywords(wanted ?? {}))) {
    const key = ruleName(name, typed);
    if (key in given) throw invalid(`house rule '${key}' is given twice`, { house_rule: key });
    if (value !== undefined) given[key] = checked(key, GAMES[name].house_rules[key], value);
  }
  const own = Object.entries(GAMES[name].house_rules).map(([key, rule]) => [key, rule.default]);
  const usual = { ...USUAL_RULES, ...Object.fromEntries(own) };
  // The limit on deals grows where it would cut a match short.
  usual.max_deals = Math.max(usual.max_deals, 2 * Number(given.hands ?? usual.hands));
  return { ...SPECS[name], ...usual, ...given, game: name, given };
}

/** @param {unknown} wanted */
function keywords(wanted) {
  if (isRecord(wanted)) return wanted;
  if (typeof wanted !== "string") {
    throw invalid("rules: expected house rules as keys and values, or a preset's name");
  }
  const names = Object.keys(PRESETS);
  const preset = spelled(wanted, names);
  if (preset) return PRESETS[preset];
  throw invalid(`rules: there is no preset ${shown(wanted)}; there are ${names.join(", ")}`);
}

/** @param {string} game @param {string} typed */
function ruleName(game, typed) {
  const name = spelled(typed, Object.keys(USUAL_RULES));
  if (name && name in GAMES[game].house_rules) return name;
  const fault = name
    ? `house rule '${name}' does not apply to ${game}`
    : `unknown house rule ${shown(typed)}`;
  const own = Object.keys(GAMES[game].house_rules).join(", ");
  throw invalid(`${fault}; ${game} has ${own}`, { house_rule: name ?? typed.slice(0, 40) });
}

/** @param {string} name @param {HouseRule} rule @param {unknown} value */
function checked(name, { default: usual, values, low = 0, high = 0 }, value) {
  try {
    if (value === null && usual === null) return null;
    if (typeof usual === "string") return oneOf(name, value, (values ?? []).map(String));
    return typeof usual === "boolean" ? flag(name, value) : wholeNumber(name, value, low, high);
  } catch (error) {
    const allowed = values ? { values: [...values] } : { low, high };
    throw invalid(/** @type {Error} */ (error).message, { house_rule: name, ...allowed });
  }
}
