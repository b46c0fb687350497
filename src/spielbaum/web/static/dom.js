// Building the page. Text always goes in as text, never as markup.
import { t } from "./words.js";

const SVG = "http://www.w3.org/2000/svg";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, ...children);
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

/** Replace a node's children. Lists are flattened, and anything false is left out. */
export function put(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...children.flat(3).filter((child) => child || child === 0));
  if (focused) node.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
  return node;
}

/** Replace a node's children only if they differ, so that a click in progress is not lost. */
export function update(node, ...children) {
  const wanted = children.flat(3).filter(Boolean);
  const isSame = (child, index) => child.isEqualNode(node.children[index]);
  if (wanted.length !== node.children.length || !wanted.every(isSame)) put(node, wanted);
}

/** Turn one of the server's pictures into a node that scales with its box. */
export function picture(text) {
  const parsed = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const node = document.importNode(parsed, true);
  node.removeAttribute("width");
  node.removeAttribute("height");
  node.classList.add("picture");
  return node;
}

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

export const iconButton = (symbol, label, onclick, attributes = {}) =>
  button(symbol, onclick, { "aria-label": label, title: label, ...attributes });

export function select(choices, chosen, onchange, attributes = {}) {
  const options = choices.map(([value, label]) =>
    html("option", { value, selected: value === chosen }, label),
  );
  return html(
    "select",
    { onchange: (event) => onchange(event.target.value), ...attributes },
    options,
  );
}

export const field = (label, control) =>
  html("label", { class: "field" }, html("span", {}, label), control);

export function dialog(title, ...content) {
  const close = iconButton("×", t("Close"), () => box.close(), { class: "quiet" });
  let isOutside = false;
  let isEdited = false;
  const box = html(
    "dialog",
    {
      "aria-label": title,
      onclose: () => {
        document.querySelector("#notices").append(...box.querySelectorAll(".notice"));
        box.remove();
      },
      oninput: ({ target }) => (isEdited ||= !target.matches("select")),
      // A click outside closes it, unless that ends a selection or would discard typed text.
      onpointerdown: (event) => (isOutside = event.target === box),
      onclick: (event) => isOutside && !isEdited && event.target === box && box.close(),
    },
    html("div", {}, html("div", { class: "heading" }, html("h2", {}, title), close), content),
  );
  document.body.append(box);
  box.showModal();
  return box;
}

/** Open a dialog that closes when `submit` is through, unless that throws or resolves to false. */
export function formDialog(title, content, label, submit, ...otherButtons) {
  const problem = html("p", { class: "problem", role: "alert" });
  const go = html("button", { class: "primary" }, label);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (go.ariaDisabled === "true") return;
    go.ariaDisabled = true;
    try {
      if ((await submit()) !== false) box.close();
    } catch (error) {
      put(problem, error.message);
    }
    go.ariaDisabled = false;
  };
  const buttons = html("div", { class: "row end" }, otherButtons, go);
  const form = html(
    "form",
    { class: "form", onsubmit, oninput: () => put(problem) },
    content,
    problem,
    buttons,
  );
  const box = dialog(title, form);
  (form.querySelector("[autofocus]") ?? go).focus();
}

/** A `lasting` notice stays until it is clicked or another takes its place. */
export function notice(text, { lasting = false } = {}) {
  const attributes = { class: "notice", "data-lasting": lasting, onclick: () => note.remove() };
  const note = html("p", attributes, text);
  document.querySelector(".notice")?.remove();
  // An open dialog lies on top of all else.
  (document.querySelector("dialog[open] > div") ?? document.querySelector("#notices")).append(note);
  if (!lasting) setTimeout(() => note.remove(), 9000);
}

export const clearNotice = () => document.querySelector(".notice:not([data-lasting])")?.remove();

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
