// Opens a word of an explanation in the panel. Each group of words is one tab stop, and arrow keys move within it.
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity };
const panel = () => document.getElementById("word-panel");
const STOPS = "[data-token], summary.clue";
const wordsIn = (part) => [...part.querySelectorAll(STOPS)];
const isShown = (word) => !word.closest("details:not([open]) > .parts");
let opener = null;
let actedId = "";

// Only the current word is a button, so that a screen reader still reads the text as prose.
function setCurrent(word, isCurrent) {
  const isControl = word.matches("a, summary");
  const attributes = { "aria-describedby": "words-help", ...(isControl ? {} : { role: "button", tabindex: 0 }) };
  for (const [name, value] of Object.entries(attributes)) {
    if (isCurrent) word.setAttribute(name, value);
    else word.removeAttribute(name);
  }
  if (isControl) word.tabIndex = isCurrent ? 0 : -1;
}

function moveTo(word) {
  const before = word.closest("[data-words]").querySelector('[tabindex="0"]');
  setCurrent(word, true);
  word.focus();
  if (before && before !== word) setCurrent(before, false);
}

function prepare() {
  for (const group of document.querySelectorAll("[data-words]")) {
    const words = wordsIn(group);
    const current = group.querySelector('[tabindex="0"]') ?? words[0];
    for (const word of words) setCurrent(word, word === current);
  }
  const token = panel()?.dataset.openToken;
  for (const word of document.querySelectorAll("[data-token]")) word.classList.toggle("is-open", word.dataset.token === token);
}

// The address and the pending refresh both name the open word, so that it outlasts a reload and the end of learning.
function naming(address, token) {
  const url = new URL(address, location.href);
  url.searchParams.delete("lessons");
  if (token) url.searchParams.set("word", token);
  else url.searchParams.delete("word");
  return url.pathname + url.search;
}

async function open(word) {
  opener = word;
  moveTo(word);
  const { token } = word.dataset;
  const url = naming(document.getElementById("reading").dataset.wordUrl, token);
  await htmx.ajax("GET", url, { target: panel(), select: "#word-panel", swap: "outerHTML" });
  if (!word.isConnected && !panel()?.dataset.openToken) return;
  history.replaceState(history.state, "", naming(location.href, token));
  panel().focus();
}

function close() {
  const word = opener?.isConnected ? opener : document.querySelector("[data-token].is-open");
  panel().replaceWith(Object.assign(document.createElement("div"), { id: "word-panel", hidden: true }));
  history.replaceState(history.state, "", naming(location.href));
  prepare();
  if (word) moveTo(word);
  else document.querySelector(".reader")?.focus();
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const word = target.closest("[data-words] [data-token]") ?? target.closest(".clue")?.querySelector("[data-token]");
  if (target.closest("summary.clue")) moveTo(target.closest("summary"));
  const isSelecting = word && !word.href && !getSelection().isCollapsed;
  if (target.closest("[data-close-word]")) close();
  else if (word && !isSelecting) open(word);
  else return;
  event.preventDefault();
});

// In the capturing phase, ahead of the inbox's own keys.
document.addEventListener(
  "keydown",
  (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog, input")) return;
    const group = target.matches(STOPS) && target.closest("[data-words]");
    if (key === "Escape" && panel()?.dataset.openToken) close();
    else if (group && target.dataset.token && (key === "Enter" || key === " ")) open(target);
    else if (group && key in STEPS) {
      const words = wordsIn(group).filter(isShown);
      moveTo(words[Math.max(0, Math.min(words.indexOf(target) + STEPS[key], words.length - 1))]);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

document.addEventListener("htmx:configRequest", ({ detail }) => {
  const token = panel()?.dataset.openToken;
  const isRefresh = detail.elt.id === "reading";
  if (isRefresh && token !== new URL(detail.path, location.href).searchParams.get("word")) {
    detail.path = naming(detail.path, token);
  }
  if (detail.boosted) actedId = detail.elt.closest("#reading") ? document.activeElement.id : "";
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  prepare();
  const hasLostFocus = target.id === "reading" && document.activeElement === document.body;
  if (target.id !== "app" && !hasLostFocus) return;
  const acted = actedId && document.getElementById(actedId);
  (acted || document.querySelector(".word-panel"))?.focus({ preventScroll: true });
  actedId = "";
});

prepare();
