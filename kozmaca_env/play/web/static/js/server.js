// Requests to the table's server.

import { trouble } from "./banner.js";
import { h, sleep } from "./dom.js";
import { errorText, t } from "./words.js";

const RETRY_MS = 1500;
const PATIENCE_MS = 1500;

/** The server's "no". Players see words for its `code` and `fields`, and never its English. */
export class Refusal extends Error {
  constructor({ error, detail, fields }) {
    super(detail);
    Object.assign(this, { code: error, fields });
  }
}

export const complain = (error) => trouble(() => errorText(error));

const isAnswering = () =>
  fetch("art/icon.svg", { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) })
    .then(() => true, () => false);

/** The response and its body, or null if the server is not there. A slow one is waited for. */
async function attempt(path, request) {
  // A bot may think for long, so a late answer is a fault only if a small file is late too.
  let watch = setInterval(async () => {
    const answering = await isAnswering();
    if (watch) trouble(answering ? null : () => t.offline);
  }, PATIENCE_MS);
  try {
    const response = await fetch(`table/${path}`, request);
    return { response, text: await response.text() };
  } catch {
    return null;
  } finally {
    clearInterval(watch);
    watch = null;
  }
}

/**
 * Waits out a server that is restarting. Sending a move again is safe: it names the step it was
 * made at, and the server takes one move for each step.
 */
async function reach(path, request) {
  let answer;
  while (!(answer = await attempt(path, request))) {
    trouble(() => t.offline);
    await sleep(RETRY_MS);
  }
  const { response, text } = answer;
  trouble();
  if (response.ok) return answer;
  const inJson = response.headers.get("content-type") === "application/json";
  throw new Refusal(inJson ? JSON.parse(text) : { detail: text });
}

/** GET, or with a body POST. */
export async function ask(path, body) {
  const request = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  return JSON.parse((await reach(path, request)).text);
}

export const remove = (path) => reach(path, { method: "DELETE" });

const downloading = new Set();

/** Save a file. A plain link would fail without a word while the server is away. */
export async function download(path, name) {
  if (downloading.has(path)) return;
  downloading.add(path);
  const { text } = await reach(path).finally(() => downloading.delete(path));
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  h("a", { href, download: name }).click();
}
