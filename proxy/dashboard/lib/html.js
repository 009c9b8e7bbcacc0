// The one door to the vendored library. What goes into a template only ever becomes text, never markup.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export { useEffect, useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
export { render } from "../vendor/preact.js";

const build = htm.bind(h);
const templates = new WeakMap();

// htm drops the space at a line's end, while the formatter breaks lines at any space, as HTML allows.
function onOneLine(strings) {
  const parts = strings.map((part) => part.replace(/\s*\n\s*/g, " "));
  parts[0] = parts[0].trimStart();
  parts.push(parts.pop().trimEnd());
  return parts;
}

export function html(strings, ...values) {
  if (!templates.has(strings)) templates.set(strings, onOneLine(strings));
  return build(templates.get(strings), ...values);
}
