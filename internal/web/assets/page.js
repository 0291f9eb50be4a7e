// Fetches the page that the address names, and fetches it again when that is worth it.

import { restoreDrafts } from "./drafts.js";
import { isUp, request } from "./link.js";
import { announce } from "./notify.js";
import { parse, patch } from "./patch.js";

const app = () => document.getElementById("app");
const here = () => location.pathname + location.search;

let shown = null; // the address of what is on screen
let wanted = null; // where a link leads, until that is shown
let running = null, again = false, whole = false, timer;

async function fetchPage(address) {
  const url = new URL(address, location);
  const [, fleet, page] = url.pathname.split("/");
  const response = await request(`/${fleet || "_"}/page/${page || "needs"}${url.search}`);
  const at = new URL(response.url).pathname.split("/");
  return { address: `/${at[1]}/${at[3]}${url.search}`, root: parse(await response.text()).firstElementChild };
}

async function load() {
  const going = wanted, from = here();
  if ((document.hidden || !whole) && !going && shown === from) return loadAlerts();
  whole = false;
  const { address, root } = await fetchPage(going?.address ?? from);
  if (wanted !== going || here() !== from) return;
  wanted = null;
  if (address !== from) history[going && !going.replace ? "pushState" : "replaceState"](null, "", address);
  draw(root, address !== shown && !going?.stay);
  shown = address;
  // Ages grow, though nothing changes.
  clearTimeout(timer);
  if (Number(root.dataset.every)) timer = setTimeout(() => document.hidden || refresh(), root.dataset.every);
}

async function loadAlerts() {
  const { root } = await fetchPage("alerts");
  for (const part of ["#alerts", '#nav [href="needs"] .slot']) patch(app().querySelector(part), root.querySelector(part));
  announce();
}

function draw(root, isNew) {
  const atEnd = (log) => log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  const leftAlone = isNew ? [] : [...document.querySelectorAll("[data-follow]")].filter((log) => !atEnd(log));
  if (isNew) app().querySelector("main")?.remove();
  patch(app(), root);
  restoreDrafts();
  announce();
  for (const log of document.querySelectorAll("[data-follow]")) {
    if (!leftAlone.includes(log)) log.scrollTop = log.scrollHeight;
  }
  if (isNew) {
    document.getElementById("switcher").open = false;
    document.getElementById("main").focus({ preventScroll: true });
  }
}

/** Resolves once the page has been read anew. One read is in flight at a time. */
export function refresh() {
  whole = true;
  return ask();
}

function ask() {
  again = true;
  return (running ??= (async () => {
    await null; // so that running is set before it is cleared
    while (again && isUp()) {
      again = false;
      const began = performance.now(), going = wanted;
      await load().catch((error) => failed(error, going));
      // A fleet that never rests must not take a whole core.
      if (again && !wanted) await new Promise((resume) => setTimeout(resume, Math.min(performance.now() - began, 30)));
    }
    running = null;
  })());
}

function failed(error, going) {
  if (error instanceof TypeError || !isUp()) return; // the link says that it is down, and reads again once it is up
  if (wanted === going) wanted = null;
  console.error(error);
  toast(error.message, "error");
}

/** With stay, the next page is more of this one. With replace, Back does not return to this one. */
export function go(address, { stay = false, replace = false } = {}) {
  wanted = { address: new URL(address, location).href, stay, replace };
  refresh();
}

export function changed(kinds) {
  if (kinds === 0 || wanted || shown !== here() || kinds & app().dataset.hears) refresh();
  else if (kinds & app().dataset.alerts) ask();
}

/** Makes a paragraph of one of fleet's own messages, which put commands in backticks. */
export function paragraph(text, className) {
  const code = (textContent) => Object.assign(document.createElement("code"), { textContent });
  const made = Object.assign(document.createElement("p"), { className });
  made.append(...text.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? code(part) : part)));
  return made;
}

export function toast(text, tone = "") {
  const note = Object.assign(paragraph(text, tone), { onclick: () => note.remove() });
  document.getElementById("toasts").append(note);
  if (tone !== "error") setTimeout(() => note.remove(), tone ? 12000 : 3500);
}

addEventListener("popstate", () => {
  wanted = null;
  refresh();
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
