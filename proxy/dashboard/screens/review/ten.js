// One round's bookmarks, to tick by hand or by key.

import { html, useLayoutEffect, useRef } from "../../lib/html.js";
import { Outward } from "../../parts/basics.js";
import { Facts, hostOf, titleOf } from "../../parts/bookmarks.js";

const MOVES = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
const keyFor = (place) => String((place + 1) % 10);
const yearOf = ({ saved_at: at }) => at && String(new Date(at * 1000).getFullYear());

// `ticked` says whether a bookmark is, and `tick` is given some bookmarks and what they should be.
export function Ten({ bookmarks, ticked, tick, back }) {
  const list = useRef();
  const boxes = () => [...list.current.querySelectorAll("input")];

  function pressed(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    // By the key's place, since some keyboards need Shift for a digit.
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    const box = boxes().find((_, place) => keyFor(place) === digit);
    if (key in MOVES) boxes()[boxes().indexOf(target) + MOVES[key]]?.focus();
    else if (event.repeat) return;
    else if (box) {
      box.focus();
      box.click();
    } else if (key === "a") tick(bookmarks, !bookmarks.every(ticked));
    else if (key === "b") back();
    else if (key === "Enter" && !target.closest("a, button, summary")) list.current.closest("form").requestSubmit();
    else return;
    event.preventDefault();
  }

  useLayoutEffect(() => {
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  });
  useLayoutEffect(() => {
    boxes()[0]?.focus({ preventScroll: true });
    // As much of the ten as there is room for.
    const card = list.current.closest(".card");
    const [{ top }, { bottom }] = [card.getBoundingClientRect(), list.current.getBoundingClientRect()];
    if (top < 0 || bottom > innerHeight) card.scrollIntoView();
  }, [bookmarks[0]?.url]);

  const row = (bookmark, place) => html`
    <li key=${bookmark.url}>
      <label class="tick">
        <kbd aria-hidden="true">${keyFor(place)}</kbd>
        <input
          type="checkbox"
          checked=${ticked(bookmark)}
          onChange=${(event) => tick([bookmark], event.target.checked)}
        />
        <span>
          <b dir="auto" title=${titleOf(bookmark)}>${titleOf(bookmark)}</b>
          <${Facts} facts=${[hostOf(bookmark), yearOf(bookmark), bookmark.why]} tags=${bookmark.tags} />
        </span>
      </label>
      <${Outward} url=${bookmark.url} text="Open" otherwise="" aria-label="Open ${titleOf(bookmark)}" tabindex="-1" />
    </li>
  `;
  return html`<ul class="ticks ten" ref=${list}>
    ${bookmarks.map(row)}
  </ul>`;
}

export const Keys = () => html`
  <small class="keys">
    <kbd>1</kbd>…<kbd>0</kbd> tick · <kbd>A</kbd> all · <kbd>Enter</kbd> next · <kbd>B</kbd> back
  </small>
`;
