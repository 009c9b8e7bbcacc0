import { html } from "../../lib/html.js";
import { count, figure } from "../../lib/words.js";
import { Card } from "../../parts/basics.js";

function Feeds({ feeds }) {
  const line = (feed) => html`<li><bdi>${feed.name}</bdi>: <span class="quiet">${feed.outcome}</span></li>`;
  return (
    feeds.length > 0 &&
    html`<ul>
      ${feeds.map(line)}
    </ul>`
  );
}

export function Supply({ feeds }) {
  const curated = feeds.filter((feed) => !feed.added);
  const pages = curated.reduce((sum, feed) => sum + feed.pages, 0);
  const empty = curated.filter((feed) => !feed.pages).length;
  const others = html`
    <details>
      <summary>
        ${count(pages, "page")} from
        ${count(curated.length - empty, "feed")}${empty > 0 && `; ${figure(empty)} gave none`}
      </summary>
      <${Feeds} feeds=${curated} />
    </details>
  `;
  return html`
    <${Card} title="Where the pages come from">
      <${Feeds} feeds=${feeds.filter((feed) => feed.added)} />
      ${curated.length > 0 && others}
    <//>
  `;
}
