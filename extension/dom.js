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

// A listener whose failure is shown.
export const guarded = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  say("error", null);
  try {
    await action(event);
  } catch (error) {
    say("error", error.message);
    $("error").scrollIntoView({ block: "nearest" });
  }
};

export const on = (id, type, action) => $(id).addEventListener(type, guarded(action));
