// What every page does: local times, live results, and a few conveniences for forms.
"use strict";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const EXACT_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });

htmx.onLoad((root) => {
  for (const time of root.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    time.textContent = TIME.format(moment);
    time.title = EXACT_TIME.format(moment);
  }
  for (const snippet of navigator.clipboard ? root.querySelectorAll("[data-copy]") : []) {
    const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(snippet.textContent);
      button.textContent = "Copied";
    });
    snippet.after(button);
  }
});

// New results replace the live part of the page, but not while someone is typing or selecting in it.
let waiting;
function refreshLive() {
  clearTimeout(waiting);
  const live = document.getElementById("live");
  if (!live) return;
  const selection = getSelection();
  const inUse =
    live.querySelector(":is(input, textarea, select):focus, [data-edited]") ||
    (!selection.isCollapsed && live.contains(selection.anchorNode));
  if (inUse) waiting = setTimeout(refreshLive, 1000);
  else htmx.trigger(live, "refresh");
}
document.addEventListener("results-changed", refreshLive);
document.addEventListener("input", ({ target }) => target.form?.setAttribute("data-edited", ""));

// A refresh keeps open what was open, and leaves the keyboard where it was.
let unfolded = [];
let focused;
const twinsOf = ({ tagName, textContent }) =>
  [...document.querySelectorAll(`#live ${tagName}`)].filter((one) => one.textContent === textContent);
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const active = document.activeElement;
  const twins = detail.target.id === "live" ? twinsOf(active) : [];
  focused = twins.includes(active) && { active, place: twins.indexOf(active) };
  unfolded = [...detail.target.querySelectorAll("details[id][open]")].map((details) => details.id);
});
document.addEventListener("htmx:afterSwap", () => {
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  if (focused) twinsOf(focused.active)[focused.place]?.focus({ preventScroll: true });
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) document.body.classList.remove("offline");
  // The next poll must not clear the failure of something that the user asked for.
  if (detail.elt.id !== "pulse" && detail.successful) document.body.classList.remove("refused");
});
document.addEventListener("htmx:sendError", () => document.body.classList.add("offline"));
document.addEventListener("htmx:responseError", ({ detail }) => {
  document.body.classList.add(detail.xhr.status >= 502 ? "offline" : "refused");
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// Until the next page is there, another key or click would answer a question that is already answered.
let answered = false;
document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-once]")) return;
  if (answered) event.preventDefault();
  answered = true;
});
addEventListener("pageshow", ({ persisted }) => persisted && (answered = false));
window.navigation?.addEventListener("navigateerror", () => (answered = false));

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit-on-change] :is(select, [type=checkbox])")) target.form.requestSubmit();
});

// Times are shown in the viewer's zone, so a range of days runs between the viewer's midnights.
document.addEventListener("formdata", ({ formData }) => {
  for (const [side, daysOn] of [["since", 0], ["until", 1]]) {
    if (!formData.has(`${side}_offset`)) continue;
    const [year, month, day] = formData.get(side).split("-").map(Number);
    const midnight = [year, month - 1, day + daysOn];
    const minutes = Math.round((Date.UTC(...midnight) - new Date(...midnight)) / 60_000);
    if (minutes) formData.set(`${side}_offset`, minutes);
    else formData.delete(`${side}_offset`);
  }
});

// A secret is shown in the answer to a form. Reloading must not send the form again.
if (document.querySelector(".once")) history.replaceState(null, "", location.href);

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) return;
  document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`)?.click();
});
