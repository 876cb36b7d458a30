// The configuration editor: numbered lines, links to a line, and a preview that is of the text in the box.
"use strict";

for (const area of document.querySelectorAll("textarea[data-numbered]")) {
  const gutter = area.previousElementSibling;
  const number = () => {
    gutter.textContent = area.value.split("\n").map((_, index) => index + 1).join("\n");
    gutter.scrollTop = area.scrollTop;
  };
  area.addEventListener("input", number);
  area.addEventListener("scroll", () => (gutter.scrollTop = area.scrollTop));
  number();
  // The refusal was of earlier text. The preview says what is wrong with this one.
  area.addEventListener("input", () => document.getElementById("not-saved")?.remove());

  const lines = area.value.split("\n");
  const place = location.hash.match(/^#L(\d+)$/)?.[1] - 1;
  if (place in lines) {
    const start = lines.slice(0, place).reduce((sum, line) => sum + line.length + 1, 0);
    area.focus({ preventScroll: true });
    area.setSelectionRange(start, start + lines[place].length);
    area.scrollTop = place * parseFloat(getComputedStyle(area).lineHeight) - area.clientHeight / 3;
  }

  // After Back or a reload, the browser puts back what was typed, beside a preview of other text or an older version.
  addEventListener("pageshow", ({ persisted }) => {
    const returned = persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward";
    if (!returned && area.value === area.defaultValue) return;
    document.getElementById("preview").textContent = "Working out what saving would do…";
    setTimeout(() => area.dispatchEvent(new Event("input", { bubbles: true })));
  });
}
