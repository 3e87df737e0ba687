// Shows deadlines in the reader's time zone, and offers that zone to forms that read one.

/** @type {Intl.DateTimeFormatOptions} */
const STYLE = {
  weekday: "short",
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
};

function showLocalTimes() {
  for (const time of document.querySelectorAll("[data-local] time")) {
    const text = new Date(time.getAttribute("datetime") ?? "").toLocaleString([], STYLE);
    if (time.textContent !== text) time.textContent = text;
  }
}

showLocalTimes();
// Live pages replace their parts with the server's text, which is in UTC.
new MutationObserver(showLocalTimes).observe(document.body, { subtree: true, childList: true, characterData: true });

const zone = document.querySelector("input[name=time_zone]");
if (zone instanceof HTMLInputElement && !zone.value) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
