// Builds elements. Strings only ever become text nodes, so a tag or a title cannot act as markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Tagveil's messages mark commands with backticks.
export const prose = (text) => text.split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));

export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", {}, title), children);
export const notice = (text, tone = "bad") => h("p", { class: `notice ${tone}` }, prose(text));
export const quiet = (...children) => h("p", { class: "quiet" }, children);
export const paragraph = (text) => h("p", {}, prose(text));
export const bullets = (texts) => h("ul", { class: "points" }, texts.map((text) => h("li", {}, prose(text))));
export const copyable = (text) => h("code", { class: "block", tabindex: 0 }, text);
export const narrow = (...children) => h("div", { class: "stack narrow" }, children);
export const outward = (url, text = url) =>
  /^https?:\/\//i.test(url) ? h("a", { href: url, target: "_blank", rel: "noreferrer", dir: "auto" }, text) : h("bdi", {}, text);
export const link = (address) => `#${new URLSearchParams(address)}`;

export const field = (label, control, hint) =>
  h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));

export const tick = (box, ...label) => h("label", { class: "tick" }, box, h("span", {}, label));

export const choice = (name, value, [label, hint], more) =>
  h("label", { class: "choice" }, h("input", { type: "radio", name, value }), h("b", {}, label), h("small", {}, hint), more);

export const options = (entries, chosen) =>
  entries.map(([value, label]) => h("option", { value, selected: value === chosen }, label));

// Redraws a part of the page only when its data has changed, and keeps the keyboard's place by id.
export function region(draw, element = h("div", { class: "region" })) {
  let drawn;
  element.show = (...data) => {
    const next = JSON.stringify(data);
    if (next === drawn) return;
    drawn = next;
    const focused = element.contains(document.activeElement) && document.activeElement.id;
    fill(element, draw(...data));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  };
  return element;
}

// Wraps a request so that a slow answer cannot overwrite the answer to a later one.
export function latestOnly(request, use) {
  let turn = 0;
  return async (...values) => {
    const mine = ++turn;
    const answer = await request(...values);
    if (mine === turn) use(answer);
  };
}

let toastTimer;

// `undo` adds a button. Whatever it undoes can also be undone on the page, with no hurry.
export function toast(text, tone = "good", undo) {
  const element = document.getElementById("toast");
  fill(element, h("span", {}, prose(text)), undo && h("button", { onclick: action(undo) }, "Undo"));
  element.className = tone;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), tone === "good" && !undo ? 5000 : 20000);
}

// An event handler that shows its failure, and ignores a second press while the first is under way.
export function action(work) {
  let busy = false;
  return async (event) => {
    if (event.type === "submit") event.preventDefault();
    if (busy) return;
    const pressed = event.submitter ?? event.currentTarget;
    busy = true;
    pressed.setAttribute("aria-busy", "true");
    try {
      await work(event);
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      busy = false;
      pressed.removeAttribute("aria-busy");
    }
  };
}

// Shows a form's failure inside the form, above its last child, where it stays until the next try.
export function formWith(children, submit) {
  const failure = h("div", { class: "region", role: "alert" });
  const onsubmit = action(async () => {
    fill(failure);
    await submit().catch((error) => fill(failure, notice(error.message)));
  });
  return h("form", { class: "region", onsubmit }, children.slice(0, -1), failure, children.at(-1));
}

export const question = (...title) => h("h2", { id: "question", tabindex: -1, autofocus: true }, title);
export const answers = (...buttons) => h("form", { method: "dialog", class: "buttons" }, buttons);

// `answer` resolves to the value of the button that closed it.
export function openDialog(...children) {
  const dialog = h("dialog", { "aria-labelledby": "question" }, children);
  dialog.answer = new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
  fill(document.getElementById("toast")); // its Undo would be taken for this dialog's
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export async function confirm(title, points, yes, tone = "primary", more) {
  const buttons = answers(h("button", {}, "Cancel"), h("button", { value: "yes", class: tone }, yes));
  return (await openDialog(question(title), bullets(points), more, buttons).answer) === "yes";
}
