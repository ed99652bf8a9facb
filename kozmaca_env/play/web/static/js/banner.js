// The banner that says what is wrong, for as long as it is wrong.

export const banner = document.getElementById("trouble");

let words = null;

/** Show a problem, or with nothing clear it. `say` gives its text in the language of the moment. */
export function trouble(say = null) {
  words = say;
  redrawBanner();
}

export function redrawBanner() {
  const text = words?.() ?? "";
  if (banner.textContent !== text) banner.textContent = text;
  banner.hidden = !text;
}
