// Bookmarks that are all ticked until the user says otherwise.

import { html } from "../lib/html.js";
import { figure } from "../lib/words.js";
import { Facts, hostOf, Paged, titleOf } from "../parts/bookmarks.js";
import { Tick } from "../parts/fields.js";

// `spared` is the set of addresses that have been unticked.
export function Checklist({ bookmarks, spared, setSpared }) {
  const left = bookmarks.filter(({ url }) => !spared.has(url)).length;

  function choose(some, ticked) {
    const next = new Set(spared);
    for (const { url } of some) next[ticked ? "delete" : "add"](url);
    setSpared(next);
  }

  const row = (bookmark) => {
    const { url, why, copies, tags } = bookmark;
    return html`
      <li key=${url}>
        <${Tick} checked=${!spared.has(url)} onChange=${(ticked) => choose([bookmark], ticked)}>
          <b dir="auto">${titleOf(bookmark)}</b>
          <${Facts}
            facts=${[hostOf(bookmark), why && `Why: ${why}`, copies > 1 && `Saved ${copies} times`]}
            tags=${tags}
          />
        <//>
      </li>
    `;
  };
  const every = html`
    <${Tick}
      checked=${left === bookmarks.length}
      indeterminate=${left > 0 && left < bookmarks.length}
      onChange=${(ticked) => choose(bookmarks, ticked)}
    >
      All ${figure(bookmarks.length)}
    <//>
  `;
  return html`
    <div class="checklist">
      ${bookmarks.length > 1 && every}
      <div class="scroller"><${Paged} items=${bookmarks} draw=${row} size=${50} kind="ticks" /></div>
    </div>
  `;
}
