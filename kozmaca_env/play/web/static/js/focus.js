// Where the keyboard is.

/** Whether the keyboard is on nothing, or on a control that has just been switched off. */
export const focusIsLost = () => document.activeElement.matches("body, :disabled");

/** A function that finds the control that now has the keyboard, even after it is drawn anew. */
export function markFocus() {
  const element = document.activeElement;
  const { id, name, type, value } = element;
  if (type === "radio") return () => [...document.getElementsByName(name)].find((r) => r.value === value);
  return () => (element.isConnected ? element : document.getElementById(id));
}

/** Rebuild part of the page, keeping the keyboard on the control it was on. */
export function keepingFocus(rebuild) {
  const find = markFocus();
  rebuild();
  if (focusIsLost()) find()?.focus({ preventScroll: true });
}

/** The nearest of `buttons` in a row above (-1) or below (1) this one. */
function neighbour(button, buttons, direction) {
  const from = button.getBoundingClientRect();
  const away = (other) => {
    const to = other.getBoundingClientRect();
    const across = to.x + to.width / 2 - from.x - from.width / 2;
    return { other, across, rows: (direction * (to.y - from.y)) / from.height };
  };
  const distance = ({ across, rows }) => Math.abs(across) + 1000 * Math.round(rows);
  return buttons.map(away).filter(({ rows }) => rows > 0.4)
    .sort((a, b) => distance(a) - distance(b))[0]?.other;
}

/** Let the arrow keys, Home and End walk through a group's buttons, as they lie on the screen. */
export function arrowKeys(group) {
  group.addEventListener("keydown", (event) => {
    const buttons = [...group.querySelectorAll("button:enabled")];
    const at = buttons.indexOf(document.activeElement);
    const along = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if ((along ?? direction) === undefined || event.altKey) return;
    event.preventDefault();
    (direction ? neighbour(buttons[at], buttons, direction) : buttons.at(along % buttons.length))?.focus();
  });
  return group;
}
