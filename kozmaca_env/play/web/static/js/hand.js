// The cards you hold. A card keeps its button from move to move, and so keeps the keyboard.

import { cardFace, sorted } from "./cards.js";
import { arrowKeys, h, singleClick } from "./dom.js";
import { actionName, t } from "./words.js";

export class Hand {
  constructor(onpick) {
    this.onpick = onpick;
    this.buttons = new Map();
    this.root = arrowKeys(h("div.hand", { role: "toolbar" }));
  }

  button(card) {
    if (!this.buttons.has(card)) {
      const onclick = singleClick(() => this.onpick(card));
      this.buttons.set(card, h("button.held", { "data-card": card, onclick }, cardFace(card)));
    }
    return this.buttons.get(card);
  }

  /** `legal` cards lift, and when there are any the others are dimmed. */
  draw(cards, legal = [], suggested = null) {
    for (const [card, button] of this.buttons) {
      if (cards.includes(card)) continue;
      button.remove();
      this.buttons.delete(card);
    }
    const held = sorted(cards);
    const playable = held.filter((card) => legal.includes(card));
    this.root.setAttribute("aria-label", t.yourCards);
    this.root.style.setProperty("--n", held.length);
    this.root.classList.toggle("choosing", playable.length > 0);
    held.forEach((card, i) => {
      const button = this.button(card);
      if (this.root.children[i] !== button) this.root.insertBefore(button, this.root.children[i]);
      button.style.setProperty("--i", i);
      button.classList.toggle("legal", playable.includes(card));
      button.classList.toggle("suggested", card === suggested);
      button.setAttribute("aria-label", actionName(card));
      button.setAttribute("aria-disabled", !playable.includes(card));
      button.tabIndex = card === (playable[0] ?? held[0]) ? 0 : -1;
    });
  }

  shake(card) {
    this.button(card).animate({ translate: ["0", "-5px", "5px", "-3px", "0"] }, 250);
  }
}
