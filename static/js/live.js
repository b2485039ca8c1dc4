// Asks whether mail has changed and, if so, mends only the parts of the page that differ.
const EVERY_MS = 3000;
const AFTER_A_SWAP_MS = 1000;
const FOCUSABLE = "a, button, input:not([type=hidden])";
const one = (selector) => document.querySelector(selector);
let timer;

// With all that matches selected, a new row would join the selection unseen or break it.
const isBusy = () => Boolean(one(".shell :is(a, form).htmx-request, .menu[open], #select-all:checked"));

function schedule(delay) {
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(poll, delay);
}

async function poll() {
  const places = one("#places");
  if (!places) return;
  try {
    if (!isBusy() || !one("#offline").hidden) await refresh(places);
  } catch (error) {
    // The server is out of reach, and the next round tries again.
    if (!(error instanceof TypeError)) throw error;
  }
  schedule(EVERY_MS);
}

async function refresh(places) {
  const { url, since, section } = places.dataset;
  const { list = "", open = "" } = one("[data-list]")?.dataset ?? {};
  const page = new URLSearchParams({ since, section, open_id: open, here: location.pathname + location.search });
  const response = await fetch(`${url}?${list}&${page}`, { redirect: "manual" });
  if (response.ok) one("#offline").hidden = true;
  if (response.status !== 200) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!places.isConnected || isBusy()) return;

  const news = [...fresh.querySelectorAll("[data-news]")].filter(({ id }) => !document.getElementById(id));
  places.dataset.since = fresh.getElementById("places").dataset.since;
  if (!one(".mailbox") && fresh.querySelector(".mailbox")) leaveWelcome(fresh.getElementById("main"));
  keepingScroll(() => {
    for (const part of fresh.querySelectorAll("[data-live]")) mend(document.getElementById(part.id), part);
  });
  if (news.length) one("#announcer").textContent = news.map((item) => item.textContent).join(" ");
  document.dispatchEvent(new Event("mail:refreshed"));
}

function leaveWelcome(mailbox) {
  if (one("input[type=file]")?.files.length) return;
  one("#main").replaceWith(mailbox);
  htmx.process(mailbox);
}

function keepingScroll(change) {
  const pane = one(".list-body");
  const top = (element) => element.getBoundingClientRect().top;
  const rows = pane?.scrollTop ? [...pane.querySelectorAll(".row")] : [];
  const inView = rows.filter((row) => top(row) >= top(pane)).map((row) => [row.id, top(row)]);
  change();
  const [id, was] = inView.find(([id]) => document.getElementById(id)) ?? [];
  if (id) pane.scrollTop += top(document.getElementById(id)) - was;
}

// Each child of a live part has an id. Those that are unchanged are left alone.
function mend(part, fresh) {
  if (!part) return;
  const focus = part.contains(document.activeElement) && focusWithin(part);
  const old = new Map([...part.children].map((child) => [child.id, child]));
  const wanted = [...fresh.children].map((child) => {
    const same = old.get(child.id);
    if (same && markup(same) === markup(child)) return same;
    if (same?.querySelector(".row-check:checked")) child.querySelector(".row-check").checked = true;
    return child;
  });
  // A ticked row that new mail pushes off the page stays until it is acted on.
  const ids = new Set(wanted.map(({ id }) => id));
  wanted.push(...[...old.values()].filter((child) => !ids.has(child.id) && child.querySelector(":checked")));
  for (const child of old.values()) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, position) => {
    if (part.children[position] === child) return;
    part.insertBefore(child, part.children[position] ?? null);
    htmx.process(child);
  });
  if (focus && !part.contains(document.activeElement)) {
    const child = document.getElementById(focus.id) ?? wanted[Math.min(focus.position, wanted.length - 1)];
    (child?.querySelectorAll(FOCUSABLE)[focus.control] ?? child)?.focus({ preventScroll: true });
  }
}

function focusWithin(part) {
  const position = [...part.children].findIndex((child) => child.contains(document.activeElement));
  const child = part.children[position];
  return { id: child.id, position, control: [...child.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement) };
}

// The CSRF token is masked anew for every page.
const markup = (element) => element.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");

addEventListener("online", () => schedule(0));
document.addEventListener("visibilitychange", () => schedule(0));
document.addEventListener("htmx:afterSwap", () => schedule(AFTER_A_SWAP_MS));
schedule(EVERY_MS);
