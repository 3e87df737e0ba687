// Keeps the reports on entrants' uploads up to date, and refuses too large an upload before it is sent.

const PENDING_PAUSE_MS = 1000;
const QUIET_PAUSE_MS = 10_000;

/** @param {ParentNode} part */
function showLocalTimes(part) {
  for (const time of part.querySelectorAll("time")) {
    if (time.closest("[data-local]")) continue;
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

/**
 * Replaces the contents of `part`, keeps the focus on the same link, and announces any change.
 * @param {HTMLElement} part
 * @param {HTMLElement} fresh
 */
function replace(part, fresh) {
  const focused = part.querySelector("a:focus")?.getAttribute("href");
  const said = part.querySelector("[data-announce]")?.textContent;
  part.replaceChildren(...fresh.childNodes);
  part.toggleAttribute("data-pending", fresh.hasAttribute("data-pending"));
  showLocalTimes(part);
  [...part.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
  const news = part.querySelector("[data-announce]")?.textContent;
  const announcer = document.getElementById("announcer");
  if (announcer && news && news !== said) announcer.textContent = news;
}

/** @param {HTMLElement} part */
async function keepFresh(part) {
  let shown = part.outerHTML;
  showLocalTimes(part);
  for (;;) {
    const pause = part.hasAttribute("data-pending") ? PENDING_PAUSE_MS : QUIET_PAUSE_MS;
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    // Network and server errors are ignored, since the coordinator may only be restarting.
    const response = await fetch(location.href).catch(() => null);
    if (response && response.status >= 400 && response.status < 500) return location.assign(location.pathname);
    const text = response?.ok ? await response.text().catch(() => "") : "";
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(part.id);
    if (fresh && fresh.outerHTML !== shown) {
      shown = fresh.outerHTML;
      replace(part, fresh);
    }
  }
}

/** @param {HTMLInputElement} input */
function checkSize(input) {
  const size = [...(input.files ?? [])].reduce((sum, file) => sum + file.size, 0);
  const isTooLarge = size > Number(input.dataset.mostBytes);
  input.setCustomValidity(isTooLarge ? `An upload may come to at most ${input.dataset.most}.` : "");
}

const files = document.querySelector("input[data-most-bytes]");
if (files instanceof HTMLInputElement) files.addEventListener("change", () => checkSize(files));

// A double click must not send a form twice. The Back button allows it again.
const sent = new Set();
document.addEventListener("submit", (event) => {
  if (sent.has(event.target)) event.preventDefault();
  sent.add(event.target);
});
for (const kind of ["pageshow", "change"]) window.addEventListener(kind, () => sent.clear());

const refreshed = document.getElementById("refreshed");
if (refreshed) keepFresh(refreshed);
