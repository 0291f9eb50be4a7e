// Tells of each need once, in the tab's title and as a notification.

const canNotify = "Notification" in globalThis;

export function announce() {
  const app = document.getElementById("app");
  const needs = [...app.querySelectorAll("#alerts li")];
  const page = app.dataset.title || app.querySelector(".links [aria-current] span")?.textContent;
  document.title = `${needs.length ? `(${needs.length}) ` : ""}${page ? `${page} · ` : ""}fleet`;
  document.documentElement.dataset.notify = canNotify ? Notification.permission : "denied";

  // The tabs share this list, so that only one of them speaks.
  const told = new Set(JSON.parse(localStorage.told ?? "[]"));
  const untold = needs.filter((need) => !told.has(need.dataset.id));
  if (!untold.length) return;
  localStorage.told = JSON.stringify([...told, ...untold.map((need) => need.dataset.id)].slice(-Math.max(500, 2 * needs.length)));
  if (!canNotify || Notification.permission !== "granted" || (document.hasFocus() && app.querySelector(".page-needs"))) return;
  for (const need of untold.slice(-3)) {
    new Notification(need.dataset.title, { body: need.textContent, tag: need.dataset.id, icon: "/-/icon.svg" }).onclick = () => {
      focus();
      document.querySelector('#nav a[href="needs"]').click();
    };
  }
}

export async function askToNotify() {
  document.documentElement.dataset.notify = await Notification.requestPermission();
}
