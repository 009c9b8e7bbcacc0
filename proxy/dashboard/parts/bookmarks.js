// How a bookmark or a decoy appears in a list.

import { html, useState } from "../lib/html.js";
import { count, figure } from "../lib/words.js";
import { Button } from "./actions.js";
import { Outward, prose } from "./basics.js";

export const titleOf = (bookmark) => bookmark.title || bookmark.url;
export const hostOf = (bookmark) => URL.parse(bookmark.url)?.hostname.replace(/^www\./, "");

// A line of small print: the tags, if any, after those of `facts` that are known.
export function Facts({ facts, tags = [] }) {
  const text = facts.filter(Boolean).join(" · ");
  if (!text && !tags.length) return null;
  return html`
    <span class="facts">
      ${text && html`<small>${text}</small>`} ${tags.map((tag) => html`<bdi class="tag">${tag}</bdi>`)}
    </span>
  `;
}

// For a `ul.log`. The children are further lines.
export const Row = ({ bookmark, facts = [], buttons, children }) => html`
  <li>
    <div>
      <${Outward} url=${bookmark.url} text=${titleOf(bookmark)} />
      <${Facts} facts=${[hostOf(bookmark), ...facts]} tags=${bookmark.tags} />
      ${children}
    </div>
    ${buttons && html`<div class="buttons">${buttons}</div>`}
  </li>
`;

// One of a list's many alike buttons, which a screen reader must be able to tell apart.
export const RowButton = ({ label, bookmark, ...attributes }) => html`
  <${Button} aria-label="${label} ${titleOf(bookmark)}" ...${attributes}>${label}<//>
`;

const More = ({ left, onClick }) =>
  left > 0 && html`<${Button} onClick=${onClick}>Show more (${figure(left)} left)<//>`;

// Draws the first of a long list, and the rest on request. `fetchMore` brings some of the `unfetched` into `items`.
export function Paged({ items, draw, size = 25, kind = "log", unfetched = 0, fetchMore }) {
  const [limit, setLimit] = useState(size);
  if (!items.length) return null;
  const shown = items.slice(0, limit);

  function more() {
    const next = shown.length + 4 * size;
    setLimit(next);
    if (unfetched && next > items.length) fetchMore();
  }

  return html`
    <ul class=${kind}>
      ${shown.map(draw)}
    </ul>
    <${More} left=${items.length + unfetched - shown.length} onClick=${more} />
  `;
}

export function Reasons({ bookmarks }) {
  const line = ({ reason, ...bookmark }) =>
    html`<li><${Outward} url=${bookmark.url} text=${titleOf(bookmark)} />${reason && [": ", prose(reason)]}</li>`;
  return html`<${Paged} items=${bookmarks} draw=${line} kind="points" size=${10} />`;
}

export function LeftAlone({ skipped }) {
  if (!skipped.length) return null;
  return html`
    <details open=${skipped.length <= 5}>
      <summary>${count(skipped.length, "bookmark")} left alone</summary>
      <${Reasons} bookmarks=${skipped} />
    </details>
  `;
}
