// What is typed into a form is kept in this browser until it has been sent, so
// it outlasts a reload, another page and a restart. A secret is never kept.

import { edited } from "./patch.js";

const prefix = "draft ", keptFor = 30 * 24 * 3600 * 1000;
const restored = new WeakSet();

const nameOf = (form) => `${prefix}${new URL(form.getAttribute("action"), location).pathname} ${form.getAttribute("id")}`;
const isAnAction = (form) => form.getAttribute("action")?.includes("do/");

function fieldsOf(form) {
  return [...form.querySelectorAll("input[name], textarea[name], select[name]")].filter((field) => !field.matches("[type=password], [type=file], [data-secret]"));
}

export const contentOf = (form) => Object.fromEntries(fieldsOf(form).map((field) => [field.name, field.value]));

/** Stores a form, with the retry key of a submission whose outcome is unknown. */
export function keepDraft(form) {
  if (!isAnAction(form) || !edited.has(form)) return;
  try {
    localStorage[nameOf(form)] = JSON.stringify({ values: contentOf(form), retry: form.retry, at: Date.now() });
  } catch {
    // The store is full. The form still holds it.
  }
}

export function forgetDraft(form) {
  edited.delete(form);
  localStorage.removeItem(nameOf(form));
}

export function restoreDrafts() {
  for (const form of document.querySelectorAll("#app form[id]")) {
    const kept = !restored.has(form) && localStorage.getItem(nameOf(form));
    restored.add(form);
    if (!kept) continue;
    const { values, retry } = JSON.parse(kept);
    for (const field of fieldsOf(form)) field.value = values[field.name] ?? field.value;
    form.retry = retry;
    edited.add(form);
  }
}

document.addEventListener("input", ({ target }) => {
  const { form } = target;
  if (!form?.closest("#app")) return;
  const blank = [...form.querySelectorAll("input:not([type=hidden]), textarea, select")].every((field) => field.value === "" && field.defaultValue === "");
  if (blank) return forgetDraft(form);
  edited.add(form);
  keepDraft(form);
});

for (const name of Object.keys(localStorage)) {
  if (name.startsWith(prefix) && Date.now() - JSON.parse(localStorage[name]).at > keptFor) localStorage.removeItem(name);
}
