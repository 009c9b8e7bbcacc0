// A list too long to fetch whole: Tagveil searches it, and sends a page at a time.

import { callSite, query } from "../lib/api.js";
import { html, useLayoutEffect, useState } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { figure } from "../lib/words.js";

const PAGE = 30;

// The answer at `path` must have a `total`. `search` is the text that the page on show was found by.
export function usePages(site, path) {
  const [place, setPlace] = useState({ search: "", offset: 0 });
  const ask = async () => ({ ...place, ...(await callSite(site, "GET", path + query({ ...place, limit: PAGE }))) });
  const { data: page, error } = useLoad(ask, [place, site.revision, site.hiding], { wait: place.search ? 120 : 0 });
  const turnTo = (offset) => setPlace({ ...place, offset });
  // The last page may have emptied.
  useLayoutEffect(() => void (page?.offset > 0 && page.offset >= page.total && turnTo(0)), [page]);
  return { page, error, turnTo, find: (search) => setPlace({ search: search.trim(), offset: 0 }) };
}

export const Search = ({ label, find }) => html`
  <input
    type="search"
    placeholder=${label}
    aria-label=${label}
    autocomplete="off"
    onInput=${(event) => find(event.target.value)}
  />
`;

export function Pager({ page: { offset, total }, turnTo }) {
  if (total <= PAGE) return null;
  const turn = (by) => (event) => {
    turnTo(offset + by);
    event.target.closest(".card").scrollIntoView({ block: "start" });
  };
  return html`
    <div class="spread">
      <button disabled=${!offset} onClick=${turn(-PAGE)}>Newer</button>
      <small>${figure(offset + 1)} to ${figure(Math.min(offset + PAGE, total))} of ${figure(total)}</small>
      <button disabled=${offset + PAGE >= total} onClick=${turn(PAGE)}>Older</button>
    </div>
  `;
}
