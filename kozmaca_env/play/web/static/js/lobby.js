// Choosing the game, the level and the house rules.

import { cardFace } from "./cards.js";
import { choice, h, keepingFocus, put } from "./dom.js";
import { prefs, remember } from "./prefs.js";
import { ask, trouble } from "./server.js";
import { LANGUAGES, botName, handName, score, sides, t } from "./words.js";

const FAN = [9, 23, 37, 51]; // jack of clubs, queen of diamonds, king of hearts, ace of spades
const MATCH_LENGTHS = [5, 10];

export class Lobby {
  /** What the command line chose comes first, then what was played last. */
  constructor({ games, preset, unfinished }) {
    Object.assign(this, { games, unfinished });
    this.game = [preset.game, prefs.game, "kozmaca"].find((game) => Object.hasOwn(games, game));
    this.bot = preset.bot ?? prefs.bot;
    this.rules = {};
    for (const [game, { defaults }] of Object.entries(games)) {
      const wanted = preset.rules[game] ?? prefs.rules?.[game] ?? {};
      const known = Object.entries(wanted).filter(([name]) => name in defaults);
      this.rules[game] = { ...defaults, ...Object.fromEntries(known) };
    }
    this.fold = h("details.fold");
  }

  enter(app) {
    this.root = h("main.lobby");
    put(app, this.root);
    this.draw();
  }

  leave() {}

  change(apply) {
    apply();
    keepingFocus(() => this.draw());
  }

  draw() {
    const { bots } = this.games[this.game];
    const bot = [this.bot, "normal", bots[0]].find((name) => bots.includes(name));
    const games = Object.keys(this.games).map((game) =>
      [game, [h("b", t.games[game]), h("small", t.about[game])]]);
    put(this.root,
      choice("language", t.language, LANGUAGES, prefs.language,
        (language) => this.change(() => remember({ language }))),
      h("header",
        h("div.fan", FAN.map((card, i) => h("span", { "--i": i }, cardFace(card)))),
        h("h1", "Koz Maça"),
        h("p", t.tagline)),
      h("div.sheets",
        this.unfinished && this.resumeLink(this.unfinished),
        h("form.sheet", { onsubmit: (event) => this.start(event, bot) },
          choice("game", t.game, games, this.game, (game) => this.change(() => (this.game = game))),
          choice("bot", t.level, bots.map((name) => [name, botName(name)]), bot,
            (name) => this.change(() => (this.bot = name))),
          h("p.aside", Object.hasOwn(t.aboutLevel, bot) ? t.aboutLevel[bot] : t.yourBot),
          this.length(),
          this.houseRules(),
          h("button.primary", { id: "start" }, t.deal))));
  }

  resumeLink(match) {
    const { hand, scores } = match.position;
    const standing = sides(match).map((side) => `${side.name} ${score(scores[side.seat])}`);
    return h("a.sheet.resume", { href: `#${match.id}` },
      h("span",
        h("small", t.unfinished),
        h("b", `${t.games[match.game]} · ${handName(match, hand)}`),
        h("small", standing.join(" · "))),
      h("span.button", t.resume));
  }

  setRule(name, value) {
    this.change(() => (this.rules[this.game][name] = value));
  }

  length() {
    const { hands, target } = this.rules[this.game];
    if (hands === undefined) {
      return h("p.length", h("b", t.length), h("span", { id: "target" }, t.toTarget(target)));
    }
    const counts = [...new Set([...MATCH_LENGTHS, hands])].sort((a, b) => a - b);
    return choice("hands", t.length, counts.map((n) => [n, t.hands(n)]), hands,
      (n) => this.setRule("hands", n));
  }

  houseRules() {
    const { defaults, choices, common } = this.games[this.game];
    const rules = this.rules[this.game];
    const names = Object.keys(defaults).filter((name) => name !== "hands");
    const changed = names.filter((name) => rules[name] !== defaults[name]);
    const preset = (id, label, values) =>
      h("button", { type: "button", id, onclick: () => {
        for (const name of names) rules[name] = values[name] ?? defaults[name];
        this.draw();
        document.getElementById(id).focus();
      } }, label);
    const control = (name) => {
      if (!choices[name]) return this.numberRule(name);
      const options = choices[name].map((value) => [value, t.values[value] ?? value]);
      return choice(name, t.rules[name], options, rules[name], (value) => this.setRule(name, value));
    };
    return put(this.fold,
      h("summary", t.houseRules, changed.length > 0 && h("small", t.changed(changed.length))),
      h("div.presets", common && preset("common", t.commonTable, common),
        preset("standard", t.standardRules, {})),
      // The limit on deals is a safeguard, shown only when a rules file has changed it.
      names.filter((name) => name !== "max_deals" || changed.includes(name)).map(control));
  }

  numberRule(name) {
    const rules = this.rules[this.game];
    // Redrawing here would take the button from under a click that ends the edit.
    const oninput = ({ target: input }) => {
      if (input.validity.valid) rules[name] = input.valueAsNumber;
      if (name === "target") put(document.getElementById("target"), t.toTarget(rules.target));
    };
    return h("label.number", h("b", t.rules[name]),
      h("input", { type: "number", name, min: 1, required: true, value: rules[name], oninput,
        oninvalid: () => (this.fold.open = true) }));
  }

  async start(event, bot) {
    event.preventDefault();
    if (this.starting) return;
    this.starting = true;
    try {
      const match = await ask("matches", { game: this.game, bot, rules: this.rules[this.game] });
      remember({ game: this.game, bot, rules: this.rules });
      location.hash = match.id;
    } catch (refusal) {
      trouble(refusal.message);
      this.starting = false;
    }
  }
}
