// Sends a form, and shows what came of it beside that form.

import { contentOf, forgetDraft, keepDraft } from "./drafts.js";
import { request } from "./link.js";
import { go, paragraph, refresh, toast } from "./page.js";
import { edited, parse } from "./patch.js";

function confirmed(button) {
  const dialog = document.getElementById("confirm");
  document.getElementById("question").textContent = button.dataset.confirm;
  document.getElementById("confirmed").textContent = button.textContent;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

// The same content gets the same key until an answer has come, so sending it again acts once.
function retryKey(form, action, button) {
  const content = JSON.stringify([action, button?.name, button?.value, contentOf(form)]);
  if (form.retry?.content !== content) form.retry = { content, key: crypto.randomUUID() };
  keepDraft(form);
  return form.retry.key;
}

async function send(form, button) {
  const action = new URL(button?.getAttribute("formaction") ?? form.getAttribute("action"), location).href;
  const body = new FormData(form, button), sent = contentOf(form), from = location.href;
  if (button?.dataset.confirm && !(await confirmed(button))) return;
  body.set("key", retryKey(form, action, button));
  form.setAttribute("aria-busy", "true");
  form.outcome?.remove();
  let reply;
  try {
    reply = await (await request(action, { method: "POST", body })).json();
    form.retry = undefined;
    keepDraft(form);
  } catch (error) {
    reply = { error: `No answer came (${error.message}). Sending this again is safe: it acts only once.` };
  }
  if (reply.unlock) localStorage.unlock = reply.unlock;
  const spent = !reply.error && !reply.keep && spend(form, sent);
  if (reply.go && location.href === from) go(reply.go);
  const reading = refresh();
  if (!form.matches(".composer")) await reading; // an editor gets its new text first
  if (spent && !edited.has(form)) form.reset();
  form.removeAttribute("aria-busy");
  tell(form, reply);
}

// spend keeps whatever was typed while the form was on its way.
function spend(form, sent) {
  const now = contentOf(form), box = form.querySelector("textarea[data-enter]");
  if (JSON.stringify(now) === JSON.stringify(sent)) forgetDraft(form);
  else if (box && now.text?.startsWith(sent.text)) box.value = now.text.slice(sent.text.length);
  keepDraft(form);
  return !edited.has(form);
}

function tell(form, { error, said, notes = [], html }) {
  if (said) toast(said);
  if (!error && !html && !notes.length) return;
  const lines = [...notes.map((text) => [text, "notice"]), ...(error ? [[error, "error"]] : [])];
  if (!form.isConnected || form.hidden) return lines.forEach(([text, tone]) => toast(text, tone));
  const outcome = Object.assign(document.createElement("div"), { className: "outcome stack", role: "alert", isOutcome: true });
  if (html) outcome.append(parse(html));
  outcome.append(...lines.map(([text, tone]) => paragraph(text, tone)));
  form.after((form.outcome = outcome));
  outcome.scrollIntoView({ block: "nearest" });
}

const addressOf = (form) => `${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`;

document.addEventListener("input", ({ target: { form } }) => {
  if (form?.matches("[data-live]")) go(addressOf(form), { stay: true, replace: true });
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "dialog") return;
  event.preventDefault();
  if (form.getAttribute("method") === "get") {
    forgetDraft(form);
    go(addressOf(form));
  } else if (!form.hasAttribute("aria-busy")) {
    send(form, event.submitter);
  }
});

document.addEventListener("reset", ({ target: form }) => {
  form.querySelector("output")?.replaceChildren();
  if (!edited.has(form)) return;
  forgetDraft(form);
  form.outcome?.remove();
  refresh();
});

document.addEventListener("change", ({ target }) => {
  if (target.type === "file") target.nextElementSibling.textContent = Array.from(target.files, (file) => file.name).join(", ");
});

// The second click of a double one may land on the button of whatever has moved up.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("#app form button")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const box = event.target;
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || !box.matches("textarea[data-enter]")) return;
  event.preventDefault();
  const now = (event.ctrlKey || event.metaKey) && box.form.querySelector("[data-now]");
  if (box.value.trim() || box.form.querySelector("[type=file]")?.files.length) box.form.requestSubmit(now || box.form.querySelector("[data-default]"));
});
