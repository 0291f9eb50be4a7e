// Single keys, while no box has the focus.

let afterG = false;

function step(by) {
  const rows = [...document.querySelectorAll("main [data-row]")];
  const at = rows.indexOf(document.activeElement.closest("[data-row]"));
  rows[at < 0 ? 0 : at + by]?.focus();
}

const keys = {
  j: () => step(1),
  k: () => step(-1),
  "/": () => document.querySelector("main [data-main]")?.focus(),
  "?": () => document.getElementById("keys").showModal(),
  g: () => (afterG = true),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
  if (key === "Escape" && document.querySelector("#switcher[open]")) {
    document.getElementById("switcher").open = false;
    return document.querySelector("#switcher summary").focus();
  }
  if (target.matches("input, textarea, select")) {
    if (key === "Escape") (target.closest("[data-row]") ?? document.getElementById("main")).focus();
    return;
  }
  const section = afterG && document.querySelector(`#nav [data-key="${CSS.escape(key)}"]`);
  afterG = false;
  if (section) section.click();
  else if (key === "Enter" && target.matches("article[data-row]")) target.querySelector("form :is(button, textarea, input:not([type=hidden]))")?.focus();
  else if (Object.hasOwn(keys, key)) keys[key]();
  else return;
  event.preventDefault();
});
