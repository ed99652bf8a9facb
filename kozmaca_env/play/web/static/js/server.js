// Requests to the table's server.

import { sleep } from "./dom.js";
import { t } from "./words.js";

const RETRY_MS = 1500;

export class Refusal extends Error {
  constructor({ error, detail }) {
    super(detail);
    this.code = error;
  }
}

/** Show a problem across the top of the page, or with no text clear it. */
export function trouble(text = "") {
  const banner = document.getElementById("trouble");
  banner.textContent = text;
  banner.hidden = !text;
}

/**
 * GET, or with a body POST, waiting out a server that is restarting. Sending a move again is
 * safe: it names the step it was made at, and the server takes one move for each step.
 */
export async function ask(path, body) {
  const request = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  for (let failed = false; ; failed = true) {
    let response, answer;
    try {
      response = await fetch(`table/${path}`, request);
      answer = await response.json();
    } catch {
      trouble(t.offline);
      await sleep(RETRY_MS);
      continue;
    }
    if (failed) trouble();
    if (!response.ok) throw new Refusal(answer);
    return answer;
  }
}
