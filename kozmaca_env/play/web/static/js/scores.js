// The summary after a hand, and the score sheet of the whole match.

import { showDialog } from "./dialogs.js";
import { h, singleClick } from "./dom.js";
import { prefs } from "./prefs.js";
import { YOU, score, seatName, sides, t, tricksOf } from "./words.js";

const signed = (n) => (n > 0 ? `+${n}` : score(n));
const cell = (n, text) => h(n < 0 ? "td.minus" : "td", text);

function downloadLink(match) {
  return h("a.download", { href: `table/matches/${match.id}/record`, download: true }, t.download);
}

function result(match) {
  const winners = sides(match).filter((side) => match.winners.includes(side.seat));
  if (match.truncated) return t.stopped;
  if (winners.length > 1) {
    return t.sharedWin(new Intl.ListFormat(prefs.language).format(winners.map((side) => side.name)));
  }
  const [{ seat, name }] = winners;
  return seat === YOU ? t.youWin(match.partnership) : t.theyWin(name, match.partnership);
}

function contractLine(match, { declarer, bid, tricks }) {
  if (declarer === null) return null;
  const line = tricks[declarer] >= bid ? t.contractMade : t.contractDown;
  return h("p", line(seatName(match, declarer), bid, tricks[declarer], declarer === YOU));
}

function handTable(match, { tricks, points, totals }) {
  const row = (side) =>
    h(match.winners.includes(side.seat) ? "tr.winner" : "tr",
      h("th", { scope: "row" }, side.name),
      h("td", tricksOf(side, tricks)),
      cell(points[side.seat], signed(points[side.seat])),
      cell(totals[side.seat], h("b", score(totals[side.seat]))));
  const headings = ["tricks", "points", "total"].map((name) => h("th", t.columns[name]));
  return h("table", h("thead", h("tr", h("td"), headings)), h("tbody", sides(match).map(row)));
}

export function summary(match, { onnext, onreview }) {
  const hand = match.sheet.at(-1);
  const title = hand.passed_out ? t.passedOut : t.handOver(hand.hand);
  return h("section.sheet.summary",
    h("h2", match.over ? result(match) : title),
    hand.passed_out ? !match.over && h("p", t.dealtAgain) : contractLine(match, match.position),
    (match.over || !hand.passed_out) && handTable(match, hand),
    h("div.buttons",
      match.over
        ? h("a.button.primary", { href: "#" }, t.newMatch)
        : h("button.primary", { id: "next-hand", onclick: singleClick(onnext) }, t.nextHand),
      h("button", { id: "review", onclick: singleClick(() => onreview(hand.deal)) }, t.reviewHand)),
    downloadLink(match));
}

export function showScoreSheet(match, onreview) {
  const all = sides(match);
  const played = match.sheet.filter((hand) => !hand.passed_out);
  if (!played.length) return showDialog("score-sheet", t.scores, h("p", t.noHands));
  const row = ({ hand, deal, points }) =>
    h("tr", h("th", { scope: "row" }, hand),
      all.map(({ seat }) => cell(points[seat], score(points[seat]))),
      h("td", h("button.link", { onclick: () => onreview(deal) }, t.review)));
  const { totals } = played.at(-1);
  return showDialog("score-sheet", t.scores,
    h("table",
      h("thead", h("tr", h("th", t.columns.hand), all.map((side) => h("th", side.name)), h("td"))),
      h("tbody", played.map(row)),
      h("tfoot", h("tr", h("th", { scope: "row" }, t.columns.total),
        all.map(({ seat }) => cell(totals[seat], score(totals[seat]))), h("td")))),
    downloadLink(match));
}
