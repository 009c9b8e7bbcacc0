// Builds the popup's elements. Users' text only ever becomes text nodes.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// For our own sentences, where backticks mark what is to be typed.
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));

export function say(id, text) {
  $(id).replaceChildren(...prose(text ?? ""));
  $(id).hidden = !text;
}

// A listener whose failure is shown. It ignores a second press while the first is under way, unless `repeatable`.
export function guarded(action, { repeatable = false } = {}) {
  let busy = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (busy && !repeatable) return;
    busy = true;
    say("error", null);
    try {
      await action(event);
    } catch (error) {
      say("error", error.message);
      $("error").scrollIntoView({ block: "nearest" });
    } finally {
      busy = false;
    }
  };
}

// By the second half of a double click, another control may have moved under the pointer.
let beganOnButton = false;
function ignoreSecondClick(event) {
  const onButton = Boolean(event.target.closest("button"));
  if (event.detail === 1) beganOnButton = onButton;
  if (event.detail < 2 || !(beganOnButton || onButton)) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", ignoreSecondClick, true);

// Every change of a field counts, however soon it follows the last.
export const on = (id, type, action) =>
  $(id).addEventListener(type, guarded(action, { repeatable: type === "change" || type === "input" }));
