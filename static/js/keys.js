// Single-key shortcuts. Each does what some link or button on the page does.
const SETTING = "keys-off";
const TYPED_IN = "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])";
const one = (selector) => document.querySelector(selector);
const isOn = () => !localStorage.getItem(SETTING);
const isLoading = () => Boolean(one(".shell :is(a, form).htmx-request"));
// Keys pressed while a page is on its way are meant for that page.
const waiting = [];
let typedAhead = "";
// The menus belong to the selection, so `v` and `b` borrow a tick for the row in focus.
let filing = null;

const openRow = () => one(".row:has([aria-current])");
const focusedRow = () => document.activeElement.closest(".row");
const currentRow = () => focusedRow() ?? openRow();

function step(by) {
  const rows = [...document.querySelectorAll(".row")];
  const position = rows.indexOf(currentRow());
  const link = rows[position < 0 ? 0 : position + by]?.querySelector(".row-link");
  if (!link) return one(by > 0 ? "#pages [rel=next]" : "#pages [rel=prev]")?.click();
  link.scrollIntoView({ block: "nearest" });
  if (one(".is-reading")) link.click();
  else link.focus();
}

// What is ticked comes first, then the row in focus, then the open message.
function subject() {
  if (one(".row-check:checked")) return one("#bulk");
  return focusedRow()?.querySelector("form") ?? one("#reader-actions");
}

function act(command) {
  const form = subject();
  // With nothing chosen, show what the next press would act on.
  if (!form) return step(1);
  const button = Object.assign(document.createElement("button"), { name: "do", value: command, hidden: true });
  form.append(button);
  button.click();
}

function showMenu(selector) {
  const row = focusedRow();
  const borrowed = one(".row-check:checked") ? null : row?.querySelector(".row-check");
  borrowed?.click();
  const menu = subject()?.querySelector(selector);
  if (!menu) return;
  filing = { menu, row, borrowed };
  menu.open = true;
  menu.querySelector("button, a").focus();
}

// Once the menu is closed, the tick and the focus go back. Another use of the selection puts that off until a shortcut.
function leaveFolders({ type }) {
  if (!filing || filing.menu.open) return;
  const { menu, row, borrowed } = filing;
  const isInMenu = menu.contains(document.activeElement);
  const isAtSelection = document.activeElement.closest("#bulk, .new-folder");
  if (isAtSelection && !isInMenu && type !== "keydown") return;
  filing = null;
  if (isInMenu || isAtSelection) row?.querySelector(".row-link").focus();
  if (borrowed?.checked) borrowed.click();
}

// It stars them all, unless all have a star.
function star() {
  const ticked = [...document.querySelectorAll(".row:has(.row-check:checked)")];
  const chosen = ticked.length ? ticked : [focusedRow() ?? one(".envelope")];
  act(chosen.every((part) => part?.querySelector(".star[aria-pressed=true]")) ? "unstar" : "star");
}

function undo() {
  (one("[data-undo]")?.form ?? one("#undo-latest")).requestSubmit();
}

function search() {
  const box = one(".search input");
  box?.focus();
  if (box && typedAhead) box.value = typedAhead;
  typedAhead = "";
}

function showKeys() {
  one("#keys-on").checked = isOn();
  one("#keys").showModal();
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  o: () => currentRow()?.querySelector(".row-link").click(),
  u: () => one(".back")?.click(),
  x: () => currentRow()?.querySelector(".row-check").click(),
  "!": () => act("spam"),
  n: () => act("ham"),
  e: () => act("archive"),
  "#": () => act("trash"),
  R: () => act("restore"),
  I: () => act("read"),
  U: () => act("unread"),
  v: () => showMenu("[data-move]"),
  b: () => showMenu("[data-snooze]"),
  s: star,
  r: () => one("#reply")?.click(),
  a: () => (one("#reply-all") ?? one("#reply"))?.click(),
  ...Object.fromEntries([1, 2, 3, 4].map((n) => [n, () => one(`#tabs a:nth-child(${n})`)?.click()])),
  z: undo,
  "/": search,
  "?": showKeys,
};

function press(event) {
  const { key, target } = event;
  // Safari ends a composition before its last key, which it marks with code 229.
  const isTyping = event.isComposing || event.keyCode === 229 || target.closest?.(TYPED_IN);
  // Some keyboards need AltGr, which reports Control and Alt, to type # or /.
  const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isTyping || isChord || !isOn() || !one(".shell") || one("dialog[open], .menu[open]")) return;
  // What follows a waiting / is the text of a search.
  if (waiting.includes("/") && key.length === 1) {
    typedAhead += key;
    return event.preventDefault();
  }
  if (!Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  // The menu's toggle event may come after the next key.
  leaveFolders(event);
  if (event.repeat && (isLoading() || !"jk".includes(key))) return;
  waiting.push(key);
  catchUp();
}

function catchUp() {
  while (waiting.length && !isLoading()) KEYS[waiting.shift()]();
}

document.addEventListener("keydown", press);
document.addEventListener(
  "load",
  ({ target }) => target.matches?.(".message-frame") && target.contentDocument?.addEventListener("keydown", press),
  true,
);
for (const name of ["toggle", "focusin"]) document.addEventListener(name, leaveFolders, true);
document.addEventListener("htmx:afterSettle", ({ target }) => target.id === "app" && setTimeout(catchUp));
for (const name of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(name, () => {
    waiting.length = 0;
    typedAhead = "";
  });
}
document.addEventListener("click", ({ target }) => target.closest("[data-show-keys]") && showKeys());
document.addEventListener("change", ({ target }) => {
  if (target.id !== "keys-on") return;
  if (target.checked) localStorage.removeItem(SETTING);
  else localStorage.setItem(SETTING, "1");
});
