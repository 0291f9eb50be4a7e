// Brings the page into line with new HTML, and touches only what differs, so that
// typing, focus, scrolling, selections and open panels stay as they are.

const policy = globalThis.trustedTypes?.createPolicy("page", { createHTML: (html) => html });

/** Parses what our own server sent. */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = policy?.createHTML(html) ?? html;
  return template.content;
}

/** The forms that hold something which the person has typed and not sent. */
export const edited = new WeakSet();

const idOf = (node) => (node.nodeType === Node.ELEMENT_NODE && Element.prototype.getAttribute.call(node, "id")) || null;
const isOurs = (node) => node.nodeType === Node.ELEMENT_NODE && node.hasAttribute("data-keep");

export function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (fresh.data.startsWith(old.data)) old.appendData(fresh.data.slice(old.data.length));
    else old.data = fresh.data;
  } else if (old.matches("select") && edited.has(old.form)) {
    const chosen = old.value;
    if ([...fresh.options].some((option) => option.value === chosen)) patchChildren(old, fresh);
    old.value = chosen;
  } else if (old.matches("input, textarea") && edited.has(old.form)) {
    // Hidden fields too: they say which version the edit began from.
    if (fresh.placeholder) old.placeholder = fresh.placeholder;
  } else if (!isOurs(old)) {
    patchAttributes(old, fresh);
    patchChildren(old, fresh);
  }
}

function patchAttributes(old, fresh) {
  const isTheServers = (name) => name !== "open" && name !== "aria-busy";
  for (const name of old.getAttributeNames().filter(isTheServers)) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (isTheServers(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

// A node is matched by its id, else with the next of its kind. What is gone is
// removed first, so that nothing which stays has to move.
function patchChildren(parent, fresh) {
  const kindOf = (node) => (idOf(node) ? `${node.nodeName}#${idOf(node)}` : `${node.nodeName}.${node.getAttribute?.("name") ?? ""}`);
  const spare = Map.groupBy([...parent.childNodes].filter((node) => !node.isOutcome), kindOf);
  const pairs = [...fresh.childNodes].map((node) => [spare.get(kindOf(node))?.shift(), node]);
  for (const unmatched of spare.values()) {
    for (const node of unmatched) {
      node.outcome?.remove();
      node.remove();
    }
  }
  // Text makes way for elements, which would lose their focus if they moved.
  const elements = new Set(pairs.map(([old]) => old).filter((old) => old?.nodeType === Node.ELEMENT_NODE));
  let at = parent.firstChild;
  for (const [old, node] of pairs) {
    while (at && at !== old && (at.isOutcome || (elements.has(old) && !elements.has(at)))) at = at.nextSibling;
    if (old && old === at) at = at.nextSibling;
    else if (elements.has(old) && parent.moveBefore) parent.moveBefore(old, at);
    else parent.insertBefore(old ?? node, at);
    if (old && !old.isEqualNode(node)) patch(old, node);
  }
}
