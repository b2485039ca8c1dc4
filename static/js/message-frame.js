// Fits a formatted message's frame to its content. Nothing runs inside the frame, so this measures from outside.
const TALLEST = 30000;
const SMALLEST_ZOOM = 0.75;
const NARROWEST_COLUMN = 200;

function force(element, styles) {
  for (const [name, value] of Object.entries(styles)) element.style.setProperty(name, value, "important");
}

function stack(row) {
  for (const cell of row.cells) force(cell, { display: "block", width: "auto", "overflow-wrap": "anywhere" });
}

// Mail that is laid out much wider than the frame gives up its columns and its fixed widths.
function reflow(root) {
  const body = root.ownerDocument.body;
  const isTooWide = () => root.scrollWidth * SMALLEST_ZOOM > root.clientWidth;
  const wide = (selector) => [...root.querySelectorAll(selector)].filter((one) => one.offsetWidth > root.clientWidth - 24);
  if (!isTooWide()) return;
  const widths = wide("body *").map((one) => [one, one.offsetWidth]);
  const hasColumns = (row) => [...row.cells].filter((cell) => cell.offsetWidth > NARROWEST_COLUMN).length > 1;
  wide("tr").filter(hasColumns).forEach(stack);
  for (const [element, width] of widths.filter(([one]) => one.style.display !== "block" || !one.matches("td, th"))) {
    force(element, { width: "100%", "min-width": "0", "max-width": `${width}px`, "box-sizing": "border-box" });
    if (!element.matches("pre")) force(element, { "white-space": "normal" });
  }
  for (const image of body.querySelectorAll("img")) force(image, { "max-width": "100%", "object-fit": "contain" });
  for (const image of wide("img")) force(image, { height: "auto" });
  force(body, { width: "auto", "min-width": "0" });
  if (isTooWide()) wide("tr").forEach(stack);
}

function fit(frame) {
  const root = frame.contentDocument?.documentElement;
  if (!root || frame.contentDocument.URL === "about:blank") return;
  const pane = frame.closest(".reader-body");
  const position = pane.scrollTop;
  // Measured in a short frame, since mail may size itself by the frame's height.
  frame.style.height = "6rem";
  root.style.zoom = "";
  reflow(root);
  if (root.scrollWidth > root.clientWidth) {
    root.style.zoom = Math.max(SMALLEST_ZOOM, (root.clientWidth - 8) / root.scrollWidth);
  }
  const scrollbar = frame.contentWindow.innerHeight - root.clientHeight;
  frame.style.height = `${Math.min(root.scrollHeight + scrollbar + 4, TALLEST)}px`;
  pane.scrollTop = position;
}

const fitAll = () => document.querySelectorAll(".message-frame").forEach(fit);

document.addEventListener("load", ({ target }) => target.matches?.(".message-frame") && fit(target), true);
addEventListener("resize", fitAll);
fitAll();
