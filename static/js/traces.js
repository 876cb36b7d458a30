// Keyboard steps through traces and events, permalinks, and short addresses for filters.
"use strict";

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const search = document.querySelector('input[aria-keyshortcuts="/"]');
  if (event.key === "/" && search) {
    event.preventDefault();
    search.focus();
  }
  const direction = { j: 1, k: -1 }[event.key];
  if (!direction) return;
  const steps = [...document.querySelectorAll("[data-step]")];
  const current = steps.findIndex((step) => step.contains(document.activeElement));
  steps[Math.max(0, current + direction)]?.focus();
});

document.addEventListener("formdata", ({ target, formData }) => {
  if (!target.matches("[data-drop-empty]")) return;
  for (const name of new Set(formData.keys())) {
    const values = formData.getAll(name).filter(Boolean);
    formData.delete(name);
    for (const value of values) formData.append(name, value);
  }
});

const linked = document.querySelector(".event.linked");
linked?.focus({ preventScroll: true });
linked?.scrollIntoView({ block: "center" });
