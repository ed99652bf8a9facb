// Batak's bidding and trump pickers, and the list of a bot's candidates.

import { NAME_TRUMP, PASS, SUIT_ORDER, suitMark } from "./cards.js";
import { arrowKeys, h, singleClick } from "./dom.js";
import { prefs } from "./prefs.js";
import { actionChip, actionName, t } from "./words.js";

const MOST_CANDIDATES = 4;

/** The picker that the position calls for, or null when a card is wanted. */
export function picker(match, suggested, onpick) {
  const { phase, bid } = match.position;
  const button = (action, ...label) =>
    h(action === suggested ? "button.suggested" : "button", {
      "data-action": action,
      "aria-label": actionName(action),
      disabled: !match.legal.includes(action),
      onclick: singleClick(() => onpick(action)),
    }, label);
  const panel = (kind, title, buttons) =>
    arrowKeys(h(`div.sheet.picker.${kind}`, { role: "group", "aria-label": title },
      h("h2", title), h("div", buttons)));

  if (phase === "auction") {
    const bids = [];
    for (let n = match.rules.min_bid; n <= 13; n++) bids.push(button(PASS + n, n));
    return panel("bids", t.yourBid, [button(PASS, t.pass), bids]);
  }
  if (phase === "trump") {
    return panel("trumps", t.yourTrump(bid),
      SUIT_ORDER.map((suit) => button(NAME_TRUMP + suit, suitMark(suit), t.suits[suit])));
  }
  return null;
}

/** A searching bot ranks moves by expected points, and the others by probability. */
export function candidateList(candidates) {
  const figure = ({ probability, expected_points: points }) =>
    points === null
      ? t.percent(Math.round(100 * probability))
      : t.points(points.toLocaleString(prefs.language, { minimumFractionDigits: 2, maximumFractionDigits: 2 }));
  const worthShowing = (candidate, i) =>
    i === 0 || candidate.expected_points !== null || candidate.probability >= 0.005;
  return h("ol.candidates", candidates.filter(worthShowing).slice(0, MOST_CANDIDATES).map(
    (candidate) => h("li", actionChip(candidate.action), h("small", figure(candidate)))));
}
