// Cards and calls as people type them. A number is an action's number; the text "5" is a bid.

import {
  ACTIONS,
  actionText,
  bidAction,
  CARDS,
  NAME_TRUMP,
  NIL,
  PASS,
  RANKS,
  SEATS,
} from "./cards.js";
import { fold } from "./checks.js";
import { ACTION_TEXTS } from "./data.js";
import { shown, unreadable } from "./errors.js";
import { bareTrumps, cardOf, guesses, oneAction, spokenCall } from "./phrases.js";
import { splitWords } from "./vocabulary.js";

/** @import { Word } from "./data.js" */
/** @typedef {"none" | "auction" | "declarations"} Calls What may come before the cards. */

const MAX_TEXT = 4096;
const MAX_ITEMS = 1024;
const MAX_READINGS = 16;
const CANONICAL = new Map(ACTION_TEXTS.map((text, action) => [text, action]));
const CANONICAL_CARDS = /^[2-9TJQKA][CDHS](?: [2-9TJQKA][CDHS]){0,51}$/;
const SEPARATORS = /[,;/|\r\n]/g;
const PBN_HAND = /^(?:(?:10|[2-9tjqka])*|-)(?:\.(?:(?:10|[2-9tjqka])*|-)){3}$/;
const EXAMPLES =
  'write a card like "QS", "10♥" or "maça kızı", a call like "pass", "5" or "koz kupa"';
const COMMAS = "; put commas between the actions";

/** @param {unknown} action @returns {number} */
export function parseAction(action) {
  if (typeof action === "number" && Number.isInteger(action)) {
    actionText(action); // refuses a number that is no action
    return action;
  }
  if (typeof action !== "string") {
    throw unreadable(`an action is a whole number or text, not ${shown(action)}`);
  }
  const known = CANONICAL.get(action);
  if (known !== undefined) return known;
  const text = folded(action).replace(/^[\s,;]+|[\s,;]+$/g, "");
  const words = withoutDashes(wordsOf(text, action).flat());
  const found = oneAction(words);
  if (found === undefined) throw notOneAction(action, words);
  return found;
}

/** The cards and calls of one deal. @param {unknown} actions @param {boolean} declaring */
export function parseActions(actions, declaring = false) {
  if (typeof actions === "string")
    return parseText(actions, declaring ? "declarations" : "auction");
  if (!Array.isArray(actions)) {
    throw unreadable(`expected text or a list of cards and calls, not ${shown(actions)}`);
  }
  if (actions.length > MAX_ITEMS) {
    throw unreadable(`the list is too long: the limit is ${MAX_ITEMS} cards and calls`);
  }
  return Array.from(actions, parseAction);
}

/** Cards from a list, or from text like "AS 10h" or "♠AKQ ♥J92". @param {unknown} cards */
export function parseCards(cards) {
  const numbers = typeof cards === "string" ? cardsInText(cards) : parseActions(cards);
  const call = numbers.find((number) => number >= CARDS);
  if (call) throw unreadable(`"${actionText(call)}" is a call, not a card`);
  return numbers;
}

/** @param {string} text */
function cardsInText(text) {
  if (CANONICAL_CARDS.test(text)) return text.split(" ").map(parseAction);
  try {
    return parseText(text, "none");
  } catch (error) {
    const cards = groupedBySuit(text);
    if (!cards.length) throw error;
    return cards;
  }
}

/** @param {string} text */
function folded(text) {
  if (text.length <= MAX_TEXT) return fold(text);
  throw unreadable(`the text is too long: the limit is ${MAX_TEXT} characters`);
}

/** @param {string} text @param {string} source */
function wordsOf(text, source) {
  const numbers = /[^\d\s,;[\]]/.test(text) ? [] : text.match(/(?<![^\s,;[])\d\d?(?![^\s,;\]])/g);
  const number = numbers?.map(Number).find((each) => RANKS < each && each < ACTIONS);
  if (number) {
    const advice = `for action ${number} write "${actionText(number)}" or "#${number}"`;
    throw unreadable(
      `cannot read ${shown(source)}: a number in text is a bid of 0 to 13; ${advice}`,
    );
  }
  try {
    return splitWords(text);
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    throw unreadable(`cannot read ${shown(source)}: ${message}; ${EXAMPLES}`);
  }
}

/** @param {Word[]} words */
const withoutDashes = (words) => words.filter((word) => word.text !== "-");

/** @param {string} source @param {number[][]} readings */
function ambiguous(source, readings, advice = "") {
  const choices = readings.map((reading) => `"${reading.map(actionText).join(", ")}"`);
  return unreadable(`${shown(source)} is ambiguous: it could be ${choices.join(" or ")}${advice}`);
}

/** @param {string} source @param {Word[]} words */
function notOneAction(source, words) {
  const readings = guesses(words).map((guess) => [guess]);
  if (readings.length) return ambiguous(source, readings);
  return unreadable(`cannot read ${shown(source)} as one card or call; ${EXAMPLES}`);
}

/**
 * Read the pieces between commas; a piece that is one action is never several.
 * @param {string} source @param {Calls} calls
 */
function parseText(source, calls) {
  const text = folded(source);
  wordsOf(text.replace(SEPARATORS, " "), source); // an unknown word is named with all the text
  /** @type {number[]} */
  let actions = [];
  for (const piece of text.split(SEPARATORS)) {
    const groups = wordsOf(piece, piece.trim()).map(withoutDashes);
    const whole = oneAction(groups.flat());
    if (whole !== undefined && (calls !== "none" || whole <= PASS)) actions.push(whole);
    else actions = onlyReading(groups, actions, piece.trim(), calls);
    if (actions.length > MAX_ITEMS) {
      throw unreadable(`the text is too long: the limit is ${MAX_ITEMS} actions`);
    }
  }
  return actions;
}

/**
 * `before`, continued by the one way to cut these words into actions.
 * @param {Word[][]} groups @param {number[]} before @param {string} piece @param {Calls} calls
 */
function onlyReading(groups, before, piece, calls) {
  /** @type {Word[]} */
  const words = [];
  const walls = new Set(); // words written together ("5H", "♠AK") never pair with a word outside
  for (const group of groups) {
    const card = cardOf(group);
    if (card === undefined && group.length > 1)
      walls.add(words.length).add(words.length + group.length);
    words.push(...(card === undefined ? group : [{ text: actionText(card), action: card }]));
  }
  /** By the number of words read, the distinct readings. @type {Map<string, number[]>[]} */
  const readings = [new Map([["", before]]), ...words.map(() => new Map())];
  for (let start = 0; start < words.length; start++) {
    if (readings[start].size > MAX_READINGS)
      throw unreadable(`${shown(piece)} is ambiguous${COMMAS}`);
    const ahead = words.slice(start, start + (walls.has(start + 1) ? 1 : 2));
    for (const [key, reading] of readings[start]) {
      for (const { length, action } of nextActions(ahead, reading, calls)) {
        if (action === undefined) continue;
        readings[start + length].set(key + String.fromCharCode(action), [...reading, action]);
      }
    }
  }
  const whole = [...readings[words.length]].sort(([a], [b]) => (a < b ? -1 : 1));
  if (whole.length === 1) return whole[0][1];
  if (whole.length) {
    const rivals = whole.slice(0, 4).map(([, reading]) => reading.slice(before.length));
    throw ambiguous(piece, rivals, COMMAS);
  }
  const stuck = words.slice(readings.findLastIndex((found) => found.size));
  if (stuck.length <= 2 && guesses(stuck).length) {
    throw notOneAction(stuck.map((word) => word.text).join(" "), stuck);
  }
  const wanted = calls === "none" ? "card" : "card or call";
  const fault = `no ${wanted} starts at ${shown(stuck[0].text)}`;
  throw unreadable(`cannot read ${shown(piece)}: ${fault}; ${EXAMPLES}`);
}

/**
 * The actions that may start here. A bare number or suit is a call only where a deal has room.
 * @param {Word[]} words @param {number[]} before @param {Calls} calls
 */
function* nextActions(words, before, calls) {
  const [first] = words;
  const last = before.at(-1) ?? 0;
  const calling =
    calls === "declarations"
      ? before.length < SEATS && before.every((action) => action >= CARDS)
      : (PASS <= last && last < NAME_TRUMP) || last === NIL;
  yield { length: 1, action: first.action };
  yield { length: 2, action: spokenCall(words) };
  if (!calling) yield { length: 2, action: cardOf(words) };
  if (calls !== "none" && first.number !== undefined && (calling || !before.length)) {
    yield { length: 1, action: bidAction(first.number) };
  }
  if (calling && before.length >= SEATS) yield { length: 1, action: bareTrumps(first) };
}

/**
 * Read "♠AKQ ♥J92 ♦-", "AKQ♠ J92♥" or bridge's "AKQ.J92..5432"; empty if it is not one.
 * @param {string} source
 */
function groupedBySuit(source) {
  let text = folded(source);
  if (PBN_HAND.test(text.trim())) {
    const holdings = text.trim().split(".");
    text = holdings.map((ranks, place) => `${"♠♥♦♣"[place]} ${ranks || "-"}`).join(" ");
  }
  const words = wordsOf(text.replace(SEPARATORS, " "), source).flat();
  const suits = words.flatMap((word) => word.suit ?? []);
  if (!suits.length || new Set(suits).size < suits.length) return [];
  const backwards = words[0].suit === undefined;
  const cards = [];
  let suit;
  let empty = false;
  for (const word of backwards ? words.reverse() : words) {
    if (word.suit !== undefined && !empty) {
      suit = word.suit;
      empty = true;
    } else if (suit !== undefined && (word.text === "-" || word.rank !== undefined)) {
      if (word.rank !== undefined) cards.push(RANKS * suit + word.rank);
      empty = false;
    } else return [];
  }
  if (empty) return [];
  return backwards ? cards.reverse() : cards;
}
