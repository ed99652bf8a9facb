// A match in play. The server holds the rules and the cards; this sets the pace.

import {
  closeDialog, dialogIsOpen, dialogsClosed, showHelp, showLastTrick, showSettings,
} from "./dialogs.js";
import { suitMark } from "./cards.js";
import { announce, h, put, refresh, sleep } from "./dom.js";
import { Felt } from "./felt.js";
import { Hand } from "./hand.js";
import { candidateList, picker } from "./pickers.js";
import { SPEEDS, prefs } from "./prefs.js";
import { Review } from "./review.js";
import { showScoreSheet, summary } from "./scores.js";
import { ask, trouble } from "./server.js";
import { YOU, actionName, botName, seatName, t, whyNot } from "./words.js";

const SPADES = 3;
const RETRY_MS = 3000;

export class Table {
  constructor(match) {
    this.match = match;
    this.busy = false; // a move is on its way, or the bots are playing
    this.resting = false; // a finished trick still lies on the table
    this.hint = null;
    this.review = null;
    this.leaving = new AbortController();
    this.felt = new Felt();
    this.hand = new Hand((card) => this.pickCard(card));
    this.bar = h("header.bar");
    this.status = h("div.status", { role: "status" });
    this.hintButton = h("button", { id: "hint", onclick: () => this.askHint() });
    this.lastButton = h("button", { id: "last-trick", onclick: () => this.lastTrick() });
    put(this.felt.tray, this.status, this.hand.root, h("div.tools", this.lastButton, this.hintButton));
  }

  enter(app) {
    const { signal } = this.leaving;
    put(app, this.bar, this.felt.root);
    addEventListener("keydown", (event) => this.key(event), { signal });
    addEventListener("close", () => this.backToPlay(), { signal, capture: true });
    addEventListener("focus", () => this.catchUp(), { signal });
    this.drawBar();
    this.run();
  }

  leave() {
    this.leaving.abort();
    closeDialog();
  }

  get path() {
    return `matches/${this.match.id}`;
  }

  get yourMove() {
    return !this.busy && this.match.legal.length > 0;
  }

  /** Make your move, if any, then let the bots play until it is your turn or the hand is over. */
  async run(verb, details) {
    if (this.busy) return;
    this.busy = true;
    this.hint = null;
    this.draw();
    if (verb) await this.show(await this.send(verb, details));
    while (![YOU, null].includes(this.match.position.turn)) {
      await dialogsClosed();
      await this.reviewClosed;
      if (this.leaving.signal.aborted) return;
      const [match] = await Promise.all([this.send("bot"), sleep(SPEEDS[prefs.speed].move)]);
      await this.show(match);
    }
    this.busy = false;
    this.draw();
    this.offerFocus();
  }

  /** The match after this request, or as it stands if the request was refused. */
  async send(verb, details) {
    try {
      const match = await ask(`${this.path}/${verb}`, { step: this.match.step, ...details });
      trouble();
      return match;
    } catch (refusal) {
      // Another tab moving first is no trouble: this one just catches up.
      if (refusal.code !== "stale") {
        trouble(refusal.message);
        await sleep(RETRY_MS);
      }
      return ask(this.path);
    }
  }

  async show(match) {
    const { trick, last_trick: taken, last_move: move } = match.position;
    const oneMoveOn = match.step === this.match.step + 1;
    this.match = match;
    if (oneMoveOn && move) announce(`${seatName(match, move[0])}: ${actionName(move[1])}`);
    if (oneMoveOn && taken && !trick.length) {
      this.resting = true;
      this.draw();
      await sleep(SPEEDS[prefs.speed].trick);
      await this.felt.gather(taken.winner);
      this.resting = false;
    }
    this.draw();
  }

  async catchUp() {
    if (this.busy) return;
    const match = await ask(this.path);
    if (this.busy || match.step <= this.match.step) return;
    this.match = match;
    this.run();
  }

  pickCard(card) {
    const { match } = this;
    if (this.yourMove && match.legal.includes(card)) return this.run("move", { action: card });
    const why = this.yourMove ? whyNot(match, match.position, match.forbidden[card]) : t.notYourTurn;
    put(this.status, h("span.refusal", why));
    return this.hand.shake(card);
  }

  async askHint() {
    if (!this.yourMove) return;
    await this.catchUp();
    if (!this.yourMove) return;
    const hint = await ask(`${this.path}/hint`);
    if (!this.yourMove || hint.step !== this.match.step) return;
    this.hint = hint;
    this.draw();
    this.felt.root.querySelector(".suggested")?.focus();
  }

  lastTrick() {
    if (this.match.position.last_trick) showLastTrick(this.match);
  }

  scoreSheet() {
    showScoreSheet(this.match, (deal) => this.openReview(deal));
  }

  async openReview(deal) {
    closeDialog();
    put(this.status, h("span", t.reviewing));
    const hand = await ask(`${this.path}/deals/${deal}`);
    if (this.leaving.signal.aborted) return;
    this.review?.onclose();
    this.reviewClosed = new Promise((closed) => {
      this.review = new Review(this.match, hand, () => {
        this.review.root.replaceWith(this.felt.root);
        this.review = null;
        this.draw();
        this.offerFocus();
        closed();
      });
    });
    this.felt.root.replaceWith(this.review.root);
    this.review.root.querySelector("#difference:enabled, #back").focus();
  }

  key(event) {
    if (dialogIsOpen() || event.ctrlKey || event.metaKey || event.altKey) return;
    if (this.review) return this.review.key(event);
    const key = event.key.toLowerCase();
    if (key === "h") this.askHint();
    else if (key === "l") this.lastTrick();
    else if (key === "s") this.scoreSheet();
    else if (key.startsWith("arrow") && !event.defaultPrevented) this.firstChoice()?.focus();
  }

  firstChoice() {
    return this.felt.overlay.querySelector(".primary, button:enabled") ??
      this.hand.root.querySelector(".legal");
  }

  /** Bring the keyboard to the choice at hand, unless it is at work in the bar or a dialog. */
  offerFocus() {
    if (dialogIsOpen() || this.bar.contains(document.activeElement)) return;
    this.firstChoice()?.focus();
  }

  backToPlay() {
    if (dialogIsOpen()) return;
    if (this.bar.contains(document.activeElement)) document.activeElement.blur();
    if (document.activeElement === document.body) this.offerFocus();
  }

  drawBar() {
    const redraw = () => {
      this.drawBar();
      this.draw();
      this.review?.draw();
    };
    const { game, bot } = this.match;
    put(this.bar,
      h("h1", suitMark(SPADES), t.games[game], h("small", botName(bot))),
      h("nav",
        h("button", { id: "scores", onclick: () => this.scoreSheet() }, t.scores),
        h("button", { id: "settings", onclick: () => showSettings(redraw) }, t.settings),
        h("button", { id: "help", onclick: () => showHelp(this.match) }, t.help),
        h("a.button", { href: "#" }, t.newMatch)));
  }

  draw() {
    const { match, yourMove } = this;
    const { position } = match;
    const suggested = this.hint?.candidates[0].action;
    this.felt.draw(match, position, this.resting);
    this.hand.draw(position.cards, yourMove ? match.legal : [], suggested);
    refresh(this.status, this.statusLine());
    put(this.felt.overlay,
      yourMove && picker(match, suggested, (action) => this.run("move", { action })),
      !this.busy && position.turn === null &&
        summary(match, { onnext: () => this.run("next"), onreview: (deal) => this.openReview(deal) }));
    put(this.hintButton, t.hint).disabled = !yourMove;
    put(this.lastButton, t.lastTrick).disabled = !position.last_trick;
    this.felt.root.dataset.step = match.step;
  }

  statusLine() {
    const { match, hint } = this;
    const { turn, phase, trick, last_trick: taken } = match.position;
    if (this.resting) return h("span", t.takes(seatName(match, taken.winner), taken.winner === YOU));
    if (hint) return h("span.hint", `${t.advice(botName(hint.coach))}:`, candidateList(hint.candidates));
    if (turn === null) return null;
    if (turn !== YOU) return h("span.quiet", { "aria-hidden": "true" }, t.waitingFor(seatName(match, turn)));
    return h("span.prompt", phase === "play" && !trick.length ? t.yourLead : t.yourTurn);
  }
}
