import { unhide } from "../../hiding/dialog.js";
import { wordsFor } from "../../hiding/wording.js";
import { html } from "../../lib/html.js";
import { Card, Notice, Quiet } from "../../parts/basics.js";
import { RowButton } from "../../parts/bookmarks.js";
import { Pager, Search, usePages } from "../../parts/pages.js";
import { Entry } from "./entries.js";

const STATES = {
  waiting: "Waiting to be hidden",
  hiding: "Being hidden",
  returning: "Waiting to be made public",
  restoring: "Being made public",
  restored: "Public again",

  skipped: "Left alone",
  deleted: "Deleted on the site",
};

function Line({ site, entry }) {
  const publish = html`
    <${RowButton} label=${wordsFor(site).undo} bookmark=${entry} onClick=${() => unhide(site, { urls: [entry.url] })} />
  `;
  const buttons = html`<span class="pill ${entry.state}">${STATES[entry.state] ?? wordsFor(site).state}</span>
    ${entry.state === "hidden" && publish}`;
  return html`<${Entry} entry=${entry} buttons=${buttons} />`;
}

export function Journal({ site }) {
  const { page, error, find, turnTo } = usePages(site, "/hiding/journal/page");
  if (!page) return html`<${Notice} text=${error} />`;
  const empty = page.search ? "Nothing matches." : "All that Tagveil hides will be listed here.";
  return html`
    <${Card} title="Journal" aside=${html`<${Search} label="Search the journal" find=${find} />`}>
      <${Quiet} text=${!page.total && empty} />
      <ul class="log">
        ${page.entries.map((entry) => html`<${Line} key=${entry.id} site=${site} entry=${entry} />`)}
      </ul>
      <${Pager} page=${page} turnTo=${turnTo} />
    <//>
  `;
}
