// Ticking messages: ranges with Shift, the whole page, and the whole list.
const boxes = () => [...document.querySelectorAll(".row-check")];
const ticked = () => boxes().filter((box) => box.checked);
let anchor = null;
let kept = [];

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
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.boosted) return;
  const isSpent = detail.requestConfig.elt.id === "bulk";
  kept = isSpent ? [] : ticked().map((box) => `${listName()} ${box.value}`);
});
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id !== "app") return;
  for (const box of boxes()) box.checked = kept.includes(`${listName()} ${box.value}`);
  show();
});
document.addEventListener("mail:refreshed", show);
show();
