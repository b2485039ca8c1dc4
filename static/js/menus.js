// A menu is a <details>. It closes on Escape or when left, and the arrow keys walk it.
const openMenu = () => document.querySelector(".menu[open]");

for (const name of ["click", "focusin"]) {
  document.addEventListener(name, ({ target }) => {
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  });
}

document.addEventListener("keydown", (event) => {
  const menu = openMenu();
  if (!menu) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (step && !event.target.matches("input")) {
    event.preventDefault();
    const items = [...menu.querySelectorAll("button, a")];
    const position = items.indexOf(document.activeElement);
    items.at(position < 0 ? Math.min(step, 0) : (position + step) % items.length).focus();
  }
});

document.addEventListener(
  "toggle",
  ({ target }) => target.matches(".new-folder [open]") && target.querySelector("[name=name]").focus(),
  true,
);

// A folder is made in the sidebar, so that the list and its selection stay.
document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-new-folder]")) return;
  event.preventDefault();
  const sidebar = document.getElementById("sidebar");
  if (!sidebar.offsetWidth) sidebar.showPopover();
  sidebar.querySelector(".new-folder details").open = true;
  sidebar.querySelector(".new-folder [name=name]").focus();
});
