// Ticking messages: ranges with Shift, the whole page, and the whole list.
const STORED = "selection";
const boxes = () => [...document.querySelectorAll(".row-check")];
const ticked = () => boxes().filter((box) => box.checked);
let anchor = null;
let kept = null;

function show() {
  const page = document.getElementById("select-page");
  if (!page) return;
  const all = document.getElementById("select-all");
  const count = ticked().length;
  page.checked = count > 0 && count === boxes().length;
  page.indeterminate = count > 0 && !page.checked;
  all.parentElement.hidden = !(page.checked && document.getElementById("pages"));
  if (all.parentElement.hidden) all.checked = false;
  const output = document.querySelector("#bulk output");
  const text = all.checked ? output.dataset.all : output.dataset.some.replace("{count}", count);
  if (output.textContent !== text) output.textContent = text;
}

document.addEventListener("click", ({ target, shiftKey }) => {
  if (target.matches(".row-check")) {
    const ends = [target.value, anchor].map((id) => boxes().findIndex((box) => box.value === id));
    if (shiftKey && ends[1] >= 0) {
      for (const box of boxes().slice(Math.min(...ends), Math.max(...ends) + 1)) box.checked = target.checked;
    }
    anchor = target.value;
  } else if (target.id === "select-page") {
    for (const box of boxes()) box.checked = target.checked;
  } else if (target.id !== "select-all") return;
  show();
});

// The selection lasts while other messages are opened, and ends once it is acted on or the list is left.
const listName = () => document.querySelector("[data-list]")?.dataset.list;

function current() {
  if (!ticked().length) return null;
  return { list: listName(), ids: ticked().map((box) => box.value), isAll: document.getElementById("select-all").checked };
}

function restore(selection) {
  if (selection && selection.list === listName()) {
    for (const box of boxes()) box.checked = selection.isAll || selection.ids.includes(box.value);
    document.getElementById("select-all").checked = selection.isAll;
  }
  show();
}

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.boosted) kept = detail.requestConfig.elt.id === "bulk" ? null : current();
});
document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "app" && restore(kept));
document.addEventListener("mail:refreshed", show);

// The browser's Back button loads the page anew.
addEventListener("pagehide", () => sessionStorage.setItem(STORED, JSON.stringify(current())));
restore(JSON.parse(sessionStorage.getItem(STORED)));
sessionStorage.removeItem(STORED);
