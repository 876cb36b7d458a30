// Shows a term's meaning beside it when it is clicked, tapped or pressed.
"use strict";

const meaning = Object.assign(document.createElement("p"), { className: "meaning-of", role: "status" });
document.body.append(meaning);
let explained;

function explain(term) {
  explained?.setAttribute("aria-expanded", "false");
  explained = term;
  meaning.textContent = term?.dataset.meaning ?? "";
  meaning.style.left = meaning.style.top = "0";
  if (!term) return;
  term.setAttribute("aria-expanded", "true");
  const { left, bottom } = term.getBoundingClientRect();
  const furthest = document.documentElement.clientWidth - meaning.offsetWidth - 8;
  meaning.style.left = `${scrollX + Math.max(8, Math.min(left, furthest))}px`;
  meaning.style.top = `${scrollY + bottom + 6}px`;
}

document.addEventListener("click", ({ target }) => {
  const term = target.closest(".term");
  if (target !== meaning) explain(term === explained ? null : term);
});
document.addEventListener("keydown", ({ key }) => ["Escape", "Tab"].includes(key) && explain(null));
document.addEventListener("htmx:afterSwap", () => explained?.isConnected === false && explain(null));
