// Fits a formatted message's frame to its content. Nothing runs inside the frame, so this measures from outside.
const TALLEST = 30000;
const SMALLEST_ZOOM = 0.5;

function fit(frame) {
  const root = frame.contentDocument?.documentElement;
  if (!root || frame.contentDocument.URL === "about:blank") return;
  const pane = frame.closest(".reader-body");
  const position = pane.scrollTop;
  // Measured in a short frame, since mail may size itself by the frame's height.
  frame.style.height = "6rem";
  root.style.zoom = "";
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
