// What a visitor sees now, beside the ways to hide much of it at once.

import { BulkChoice } from "../hiding/bulk.js";
import { hide } from "../hiding/dialog.js";
import { siteLink } from "../lib/address.js";
import { html } from "../lib/html.js";
import { count, day } from "../lib/words.js";
import { Button } from "../parts/actions.js";
import { Card, Notice, Quiet } from "../parts/basics.js";
import { Row, RowButton } from "../parts/bookmarks.js";
import { Pager, Search, usePages } from "../parts/pages.js";

function Seen({ site, bookmark }) {
  const hiding = html`<${RowButton}
    label="Hide…"
    bookmark=${bookmark}
    onClick=${() => hide(site, { urls: [bookmark.url] })}
  />`;
  const buttons = bookmark.decoy ? html`<span class="pill">Decoy</span>` : !site.hiding.refusal && hiding;
  return html`<${Row}
    bookmark=${bookmark}
    facts=${[bookmark.saved_at && day(bookmark.saved_at)]}
    buttons=${buttons}
  />`;
}

const showBulk = () => document.querySelector(".columns > :last-child").scrollIntoView();
const toBulk = html`<${Button} class="link phone-only" onClick=${showBulk}>Hide in bulk<//>`;

function List({ site }) {
  const { page, error, find, turnTo } = usePages(site, "/visible");
  if (!page) return html`<${Card}><${Notice} text=${error} /><//>`;
  const { search, total, bookmarks } = page;
  const title = search ? `${count(total, "public bookmark")} found` : `Visitors see ${count(total, "bookmark")}`;
  const hideAll =
    search &&
    total > 0 &&
    !site.hiding.refusal &&
    html` <${Button} onClick=${() => hide(site, { searches: [search] })}>Hide all that match…<//> `;
  return html`
    <${Card}
      title=${site.verdict.code === "not_read" ? site.verdict.headline : title}
      aside=${!site.hiding.refusal && toBulk}
    >
      <div class="ask"><${Search} label="Search titles, addresses and tags" find=${find} /> ${hideAll}</div>
      <${Quiet} text=${site.verdict.code === "closed" && site.verdict.text} />
      <ul class="log compact">
        ${bookmarks.map((bookmark) => html`<${Seen} site=${site} bookmark=${bookmark} />`)}
      </ul>
      <${Pager} page=${page} turnTo=${turnTo} />
    <//>
  `;
}

export const Visible = ({ site }) => html`
  <div class="columns wide">
    <${List} site=${site} />
    <${Card} title="Hide in bulk">
      <${Quiet} text=${site.hiding.refusal} />
      ${
        !site.hiding.refusal &&
        html`
          <p class="quiet">
            The certain way is to hide all except the tags that you are glad to show. To do that for new saves too, see
            <a href=${siteLink(site, "protection")}>Protection</a>.
          </p>
          <${BulkChoice} act=${(choice) => hide(site, choice)} submit="See what would be hidden…" />
        `
      }
    <//>
  </div>
`;
