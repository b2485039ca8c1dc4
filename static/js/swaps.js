// Links and forms swap the whole page. This keeps the reader's place through that, and reports what happened.
const scrollPositions = new Map();
const offline = document.getElementById("offline");
const on = (name, handle) => document.addEventListener(`htmx:${name}`, handle);
let openDetails = [];
let actedRow = -1;
let leftRow;
let hasClickSubmitted = false;
let unsentSearch = null;

const rows = () => [...document.querySelectorAll(".row")];
const searchBox = () => document.querySelector(".search input");

// By the second half of a double click, the next message may be under the pointer.
document.addEventListener("submit", () => (hasClickSubmitted = true), true);
document.addEventListener(
  "click",
  (event) => {
    if (event.detail === 1) hasClickSubmitted = false;
    if (event.detail < 2 || !hasClickSubmitted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  true,
);

on("beforeRequest", (event) => {
  const { elt, boosted } = event.detail;
  if (!boosted) return;
  const isOnSelection = elt.id === "bulk" && !document.querySelector(".is-reading");
  const row = isOnSelection ? document.querySelector(".row:has(:checked)") : elt.closest(".row");
  actedRow = elt.matches("form") ? rows().indexOf(row) : -1;
  leftRow = elt.matches(".back") ? document.querySelector(".row [aria-current]")?.id : undefined;
});

on("beforeSwap", ({ detail }) => {
  openDetails = [...document.querySelectorAll("[data-keep-open][open]")].map(({ id }) => id);
  scrollPositions.clear();
  for (const pane of document.querySelectorAll("[data-keep-scroll]")) {
    scrollPositions.set(pane.dataset.keepScroll, pane.scrollTop);
  }
  if (!detail.boosted) return;
  // An error is a page like any other.
  detail.shouldSwap = true;
  detail.isError = false;
  const isTyping = document.activeElement === searchBox() && detail.requestConfig.elt !== searchBox().form;
  unsentSearch = isTyping ? searchBox().value : null;
});

on("afterSwap", ({ target }) => {
  announce(target);
  for (const id of openDetails) document.getElementById(id)?.setAttribute("open", "");
  // The browser's own anchoring loses its place when a part of a pane is replaced.
  const around = target.closest("[data-keep-scroll]");
  if (around) around.scrollTop = scrollPositions.get(around.dataset.keepScroll);
  if (target.id !== "app") return;
  for (const pane of target.querySelectorAll("[data-keep-scroll]")) {
    pane.scrollTop = scrollPositions.get(pane.dataset.keepScroll) ?? 0;
  }
  const nextRow = rows()[Math.min(actedRow, rows().length - 1)]?.querySelector("a");
  const returnedTo = leftRow && document.getElementById(leftRow);
  (returnedTo ?? target.querySelector(".row [aria-current]"))?.scrollIntoView({ block: "nearest" });
  (returnedTo ?? nextRow ?? target.querySelector("[data-focus-on-arrival]"))?.focus({ preventScroll: true });
  actedRow = -1;
  // Were the focus to leave a search that is being typed, its next letters would be shortcuts.
  if (unsentSearch !== null && searchBox()) Object.assign(searchBox(), { value: unsentSearch }).focus();
});

// Screen readers speak only changes to a region that was already there, so news is copied into one.
function announce(part) {
  const news = part.matches("[data-announce]") ? [part] : [...part.querySelectorAll("[data-announce]")];
  if (news.length) document.getElementById("announcer").textContent = news.map((one) => one.innerText).join(" ");
}

on("xhr:progress", ({ target, detail }) => {
  const bar = target.matches("form") && target.querySelector("progress");
  if (bar && detail.total) Object.assign(bar, { hidden: false, max: detail.total, value: detail.loaded });
});

on("sendError", () => (offline.hidden = false));
on("afterOnLoad", () => (offline.hidden = true));
