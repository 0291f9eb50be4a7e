import "./forms.js";
import "./keys.js";
import { adoptToken, connect, request } from "./link.js";
import { askToNotify } from "./notify.js";
import { changed, go, toast } from "./page.js";

const root = document.documentElement;

const commands = {
  notify: askToNotify,
  keys: () => document.getElementById("keys").showModal(),
  theme() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    localStorage.theme = root.dataset.theme = next === system ? "" : next;
  },
};

// A plain link could not carry the pass.
async function download(link) {
  const href = URL.createObjectURL(await (await request(link.href)).blob());
  Object.assign(document.createElement("a"), { href, download: link.download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

document.addEventListener("click", (event) => {
  commands[event.target.closest("[data-command]")?.dataset.command]?.();
  if (!event.target.closest("#switcher")) document.getElementById("switcher")?.removeAttribute("open");
  const link = event.target.closest("a[href]:not([target])");
  if (!link || (!link.download && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
  event.preventDefault();
  if (link.download) download(link).catch((error) => toast(error.message, "error"));
  else go(link.href, { stay: "stay" in link.dataset });
});

root.dataset.theme = localStorage.theme ?? "";
root.classList.toggle("mac", /Mac|iPhone|iPad/.test(navigator.platform));
connect(adoptToken(), changed);
