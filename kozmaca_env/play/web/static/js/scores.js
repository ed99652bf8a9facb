// The score sheet of the whole match.

import { suitMark } from "./cards.js";
import { h } from "./dom.js";
import { sideOf, sideTricks } from "./game.js";
import { download } from "./server.js";
import { score, sides, t } from "./words.js";

export const pointsCell = (n, ...text) => h(n < 0 ? "td.minus" : "td", text);

export function downloadLink({ id, game }, place) {
  const path = `matches/${id}/record`;
  const onclick = (event) => {
    event.preventDefault();
    download(path, `${game}-${id.slice(0, 6)}.json`);
  };
  return h("a.download", { id: `download-${place}`, href: `table/${path}`, onclick }, t.download);
}

/** Under a side's points: its tricks against its bid, if it made one. */
function promise(match, { bids, declarer, bid, trump, tricks }, seat) {
  const contract = trump !== null && sideOf(match, seat).includes(declarer);
  if (!contract && bids[seat] === null) return null;
  return h("small", `${sideTricks(match, seat, tricks)}/${contract ? bid : bids[seat]}`, contract && suitMark(trump));
}

/** The totals are the scoreboard's, and a row for the hand in play makes the columns add up. */
export function scoreSheet(match, onreview) {
  const all = sides(match);
  const { position, sheet } = match;
  const row = (hand, last) =>
    h(hand.deal === undefined ? "tr.in-play" : "tr", h("th", { scope: "row" }, hand.hand),
      all.map(({ seat }) => pointsCell(hand.points[seat],
        h("span", score(match, hand.points[seat])), promise(match, hand, seat))),
      h("td", last));
  const reviewButton = ({ deal }) =>
    h("button.link", { id: `review${deal}`, onclick: ({ target }) => onreview(deal, target) }, t.review);
  const soFar = position.scores.map((total, seat) => total - (sheet.at(-1)?.totals[seat] ?? 0));
  return [t.scores,
    h("table",
      h("thead", h("tr", h("th", t.columns.hand), all.map((side) => h("th", side.name)), h("td"))),
      h("tbody",
        sheet.filter((hand) => !hand.passed_out).map((hand) => row(hand, reviewButton(hand))),
        position.turn !== null && row({ ...position, points: soFar }, t.inPlay)),
      h("tfoot", h("tr", h("th", { scope: "row" }, t.columns.total),
        all.map(({ seat }) => pointsCell(position.scores[seat], score(match, position.scores[seat]))), h("td")))),
    sheet.length > 0 && downloadLink(match, "sheet")];
}
