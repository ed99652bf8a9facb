// Dialogs over the table, one at a time. Play waits while one is open.

import { playedCard } from "./felt.js";
import { choice, h, keepingFocus, put } from "./dom.js";
import { SPEEDS, prefs, remember } from "./prefs.js";
import { LANGUAGES, YOU, seatName, t } from "./words.js";

const openDialog = () => document.querySelector("dialog[open]");

export const dialogIsOpen = () => openDialog() !== null;
export const closeDialog = () => openDialog()?.close();

export async function dialogsClosed() {
  while (dialogIsOpen()) {
    await new Promise((done) => openDialog().addEventListener("close", done, { once: true }));
  }
}

function contents(title, body) {
  return h("div",
    h("header", h("h2", { id: "dialog-title" }, title),
      h("button.close", { "aria-label": t.close, onclick: closeDialog }, "×")),
    body);
}

export function showDialog(name, title, ...body) {
  closeDialog();
  const dialog = h(`dialog.sheet.${name}`, {
    "aria-labelledby": "dialog-title",
    onclose: () => dialog.remove(),
    onclick: (event) => event.target === dialog && event.detail === 1 && dialog.close(),
  }, contents(title, body));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function showLastTrick(match) {
  const { plays, winner } = match.position.last_trick;
  const cards = plays.map(([seat, card]) =>
    h(seat === winner ? "figure.wins" : "figure", playedCard(match, seat, card),
      h("figcaption", seatName(match, seat))));
  showDialog("last-trick", t.lastTrick, h("div.row", cards),
    h("p", t.takes(seatName(match, winner), winner === YOU)));
}

export function showSettings(redraw) {
  const set = (name) => (value) => {
    remember({ [name]: value });
    keepingFocus(() => put(dialog, contents(t.settings, controls())));
    redraw();
  };
  const controls = () => [
    choice("speed", t.speed, Object.keys(SPEEDS).map((speed) => [speed, t.speeds[speed]]),
      prefs.speed, set("speed")),
    choice("language", t.language, LANGUAGES, prefs.language, set("language")),
    choice("deck", t.deck, [[false, t.decks[0]], [true, t.decks[1]]], prefs.fourColours,
      set("fourColours")),
  ];
  const dialog = showDialog("settings", t.settings, controls());
}

export function showHelp({ game, rules }) {
  const { cards, kozmaca, batak } = t.howToPlay;
  const lines = [game === "batak" ? batak : kozmaca, ...cards, t.howToPlay[rules.trump_lead]];
  const inForce = Object.entries(rules).filter(([name]) => name in t.rules && name !== "max_deals");
  const keys = [["← →", t.keys.choose], ["Enter", t.keys.play], ["H", t.hint], ["L", t.lastTrick],
    ["S", t.scores]];
  showDialog("help", t.help,
    h("ul", lines.map((line) => line && h("li", line))),
    h("h3", t.houseRules),
    h("dl", inForce.map(([name, value]) => [h("dt", t.rules[name]), h("dd", t.values[value] ?? value)])),
    h("h3", t.keyboard),
    h("dl", keys.map(([key, meaning]) => [h("dt", meaning), h("dd", h("kbd", key))])));
}
