// Splitting text into the English and Turkish words for cards and calls.

import { ACTIONS } from "./cards.js";
import { VOCABULARY } from "./data.js";
import { shown, unreadable } from "./errors.js";

/** @import { Word } from "./data.js" */

const WORDS = new Map(Object.entries(VOCABULARY.words));

// 10'lu, 7lisi, 2'si: a Turkish suffix marks a number as a rank.
const SUFFIXED = /(?<!\d)(10|[2-9])(?: ?'? ?l[iu](?:s[iu])?|'s?[iu])(?![a-z])/g;
const PHRASES = /\b(?:on (?=(?:bir|iki|uc)\b)|pas geciyorum\b|pas gec\b|no bid\b)/g;
const NO_TRICK = /\b(?:el[ _-]alma[zm]|no tricks?)\b/g;
const NOT_A_COUNT = /(?<![\w♣♦♥♠])-\d+|\d\.\d+/;
const GAPS = /[\s_:.!'"()[\]{}]+/;
const PARTS = /[a-z]+|#?[0-9]+|./gu;

/** The words of folded text, grouped as written together: "10h" is one group. @param {string} folded */
export function splitWords(folded) {
  const stray = NOT_A_COUNT.exec(folded);
  if (stray) throw unreadable(`${stray[0]} is neither a rank nor a bid`);
  return folded
    .replace(/\s+/g, " ")
    .replace(NO_TRICK, "nil")
    .replace(SUFFIXED, (_, pips) => ` ${VOCABULARY.rank_words[pips - 2]} `)
    .replace(PHRASES, (phrase) => (phrase === "on " ? "on" : "pas"))
    .split(GAPS)
    .map((chunk) => (chunk.match(PARTS) ?? []).flatMap(wordsIn))
    .filter((group) => group.length);
}

/** The words of one run of letters or digits. @param {string} part @returns {Word[]} */
function wordsIn(part) {
  const word = WORDS.get(part);
  if (word) return [word];
  if (VOCABULARY.fillers.includes(part)) return [];
  if (/^#\d\d?$/.test(part) && Number(part.slice(1)) < ACTIONS) {
    return [{ text: part, action: Number(part.slice(1)) }];
  }
  if (/^(?:10|[2-9])+$/.test(part)) {
    // "♠987": ranks only, so that "57" is never two bids
    return Array.from(part.replaceAll("10", "T"), (text) => ({
      text,
      rank: "23456789T".indexOf(text),
    }));
  }
  if (/^[akqjtcdhs]+$/.test(part)) return [...part].flatMap(wordsIn);
  for (let cut = 2; cut < Math.min(part.length - 1, 12); cut++) {
    const [first, second] = [WORDS.get(part.slice(0, cut)), WORDS.get(part.slice(cut))];
    if (first && second) return [first, second]; // "maçakızı"
  }
  throw unreadable(`${shown(part.slice(0, 20))} is not a rank, a suit or a call`);
}
