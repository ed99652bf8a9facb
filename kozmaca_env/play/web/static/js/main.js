// The address names the match, so a reload or a second tab opens the same one.

import { Lobby } from "./lobby.js";
import { remember } from "./prefs.js";
import { ask, trouble } from "./server.js";
import { Table } from "./table.js";
import { t } from "./words.js";

const app = document.getElementById("app");
let screen = null;

async function screenFor(id) {
  if (id) {
    try {
      return new Table(await ask(`matches/${encodeURIComponent(id)}`));
    } catch (refusal) {
      trouble(refusal.code === "not_found" ? t.lost : refusal.message);
      history.replaceState(null, "", location.pathname);
    }
  }
  return new Lobby(await ask("lobby"));
}

async function route() {
  trouble();
  const next = await screenFor(location.hash.slice(1));
  screen?.leave();
  screen = next;
  screen.enter(app);
}

addEventListener("hashchange", route);
addEventListener("unhandledrejection", (event) => trouble(event.reason.message));
addEventListener("keydown", (event) => {
  // A held Enter must not play one card after another.
  if (event.repeat && ["Enter", " "].includes(event.key)) event.preventDefault();
});
remember({});
route();
