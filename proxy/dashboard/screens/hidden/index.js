// What Tagveil has made private: the saves that wait for an answer, and the journal.

import { hide, unhide } from "../../hiding/dialog.js";
import { askHiding } from "../../hiding/work.js";
import { siteLink } from "../../lib/address.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { state } from "../../lib/state.js";
import { count, list } from "../../lib/words.js";
import { Button, Form } from "../../parts/actions.js";
import { Card, Notice, Quiet } from "../../parts/basics.js";
import { Paged, RowButton } from "../../parts/bookmarks.js";
import { Input } from "../../parts/fields.js";
import { Entry } from "./entries.js";
import { News } from "./news.js";

const STATES = {
  waiting: "Waiting to be hidden",
  hiding: "Being hidden",
  hidden: "Private",
  returning: "Waiting to be made public",
  restoring: "Being made public",
  restored: "Public again",
  released: "Changed by you",
  skipped: "Left alone",
};
const MEANING =
  "Hiding makes a bookmark private, by the site's own setting. Visitors no longer see it. You do, and so does whoever runs the site.";

function Summary({ site }) {
  const { hidden, refusal } = site.hiding;
  const topics = list(site.keep_private.map((topic) => state.choices.topics[topic]));
  const rule = topics
    ? `New bookmarks are kept private when they point to: ${topics}.`
    : "New bookmarks are left as you save them.";
  return html`
    <${Card}>
      <h2 class="verdict">${hidden ? count(hidden, "bookmark") : "No bookmarks"} hidden</h2>
      <${Quiet} text=${refusal ?? MEANING} />
      ${!refusal && html`<p>${rule} <a href=${siteLink(site, "protection")}>Change</a></p>`}
      ${hidden > 0 && html`<${Button} onClick=${() => unhide(site, { all: true })}>Make public again…<//>`}
    <//>
  `;
}

function HideMore({ site }) {
  const choose = ({ wanted }) => hide(site, { [/^\s*https?:\/\//i.test(wanted) ? "urls" : "tags"]: [wanted.trim()] });
  return html`
    <${Card} title="Hide more">
      <${Form} onSubmit=${choose} submit="Hide…" tone="">
        <${Input} name="wanted" label="A tag, or a bookmark's address" required />
      <//>
    <//>
  `;
}

function Journal({ site }) {
  const { data: entries, error } = useLoad(() => askHiding(site, "/journal"), [site.revision, site.hiding]);
  const draw = (entry) => {
    const buttons = html`
      <span class="pill ${entry.state}">${STATES[entry.state]}</span>
      ${entry.state === "hidden" && html`<${RowButton} label="Make public…" bookmark=${entry} onClick=${() => unhide(site, { urls: [entry.url] })} />`}
    `;
    return html`<${Entry} key=${entry.id} entry=${entry} buttons=${buttons} />`;
  };
  return html`
    <${Card} title="Journal">
      <${Notice} text=${error} />
      <${Quiet} text=${entries?.length === 0 && "Every bookmark that Tagveil makes private will be listed here."} />
      <${Paged} items=${entries ?? []} draw=${draw} />
    <//>
  `;
}

export const Hidden = ({ site }) => html`
  <${News} site=${site} />
  <div class="columns"><${Summary} site=${site} /> ${!site.hiding.refusal && html`<${HideMore} site=${site} />`}</div>
  <${Journal} site=${site} />
`;
