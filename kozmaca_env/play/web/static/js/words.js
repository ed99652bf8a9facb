// Seats, sides and actions in the chosen language.

import { NAME_TRUMP, PASS, cardChip, rankOf, suitMark, suitOf } from "./cards.js";
import { h } from "./dom.js";
import en from "./en.js";
import { prefs } from "./prefs.js";
import tr from "./tr.js";

export const YOU = 0;
export const PARTNER = 2;
export const SEATS = [0, 1, 2, 3];
export const LANGUAGES = [["en", "English"], ["tr", "Türkçe"]];

export const t = new Proxy({}, { get: (_, key) => ({ en, tr })[prefs.language][key] });

export const seatName = (match, seat) =>
  match.partnership && seat === PARTNER ? t.partner : t.seats[seat];

/** Who keeps a score: two teams or four seats. Each side is scored at its first seat. */
export function sides(match) {
  if (match.partnership) return t.teams.map((name, seat) => ({ name, seat, seats: [seat, seat + 2] }));
  return t.seats.map((name, seat) => ({ name, seat, seats: [seat] }));
}

export const tricksOf = (side, tricks) => side.seats.reduce((sum, seat) => sum + tricks[seat], 0);

export const botName = (bot) => (Object.hasOwn(t.levels, bot) ? t.levels[bot] : bot);

export const handName = (match, number) => t.hand(number, match.rules.hands);

export const score = (n) => String(n).replace("-", "−");

export function actionName(action) {
  if (action < PASS) return t.card(suitOf(action), rankOf(action));
  if (action === PASS) return t.pass;
  if (action < NAME_TRUMP) return t.bid(action - PASS);
  return t.suits[action - NAME_TRUMP];
}

export function actionChip(action) {
  if (action < PASS) return cardChip(action, actionName(action));
  return h("span.chip.call", action >= NAME_TRUMP && suitMark(action - NAME_TRUMP), actionName(action));
}

/** Why the rule with this code forbids a card in this position. */
export function whyNot(match, position, rule) {
  const [seat, card] = position.winning ?? [];
  return t.forbidden[rule]({
    led: suitOf(position.trick[0]?.[1]),
    trump: position.trump,
    rank: rankOf(card),
    partner: match.partnership && seat === PARTNER,
  });
}
