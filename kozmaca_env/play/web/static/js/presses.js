// A press counts only if it began after the table that it answers was shown.
//
// A click on a window in the background gives it the focus, which makes it catch up with the
// match, and only then arrives. Without this check it would play into a trick that nobody saw.

const TIME_TO_LOOK_MS = 600;

let pressedAt = 0;
let shownAt = 0;

addEventListener("pointerdown", (event) => (pressedAt = event.timeStamp), { capture: true });

/** The table has changed. If it `jumped`, it is no longer what a hand on its way was aiming at. */
export function tableChanged(jumped) {
  shownAt = Math.max(shownAt, performance.now() + (jumped ? TIME_TO_LOOK_MS : 0));
}

/** A click without a pointer, from a key or a screen reader, begins when it happens. */
export const sawTheTable = (click) => (click.detail ? pressedAt : click.timeStamp) >= shownAt;
