// Bookmarks that are all ticked until the user says otherwise.

import { html } from "../lib/html.js";
import { figure } from "../lib/words.js";
import { Facts, hostOf, Paged, titleOf } from "../parts/bookmarks.js";
import { Tick } from "../parts/fields.js";

// `spared` is the set of addresses that have been unticked.
export function Checklist({ bookmarks, spared, setSpared, unfetched = 0, fetchMore }) {
  const left = bookmarks.filter(({ url }) => !spared.has(url)).length;

  const oneReason = bookmarks.length > 1 && bookmarks.every(({ why }) => why === bookmarks[0].why);

  function choose(some, ticked) {
    const next = new Set(spared);
    for (const { url } of some) next[ticked ? "delete" : "add"](url);
    setSpared(next);
  }

  const row = (bookmark) => {
    const { url, why, copies, tags, note } = bookmark;
    return html`
      <li key=${url}>
        <${Tick} checked=${!spared.has(url)} onChange=${(ticked) => choose([bookmark], ticked)}>
          <b dir="auto">${titleOf(bookmark)}</b>
          <${Facts}
            facts=${[note, hostOf(bookmark), why && !oneReason && `Why: ${why}`, copies > 1 && `Saved ${copies} times`]}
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
      All ${figure(bookmarks.length)} ${oneReason && bookmarks[0].why && html`<small>Why: ${bookmarks[0].why}</small>`}
    <//>
  `;
  return html`
    <div class="checklist">
      ${bookmarks.length > 1 && !fetchMore && every}
      <div class="scroller">
        <${Paged}
          items=${bookmarks}
          draw=${row}
          size=${50}
          kind="ticks"
          unfetched=${unfetched}
          fetchMore=${fetchMore}
        />
      </div>
    </div>
  `;
}
