import { link } from "../../lib/address.js";
import { html } from "../../lib/html.js";
import { count } from "../../lib/words.js";
import { Card, Notice } from "../../parts/basics.js";
import { News } from "../hidden/news.js";
import { TokenForm } from "../sites/forms.js";
import { Account } from "./account.js";
import { Findings } from "./findings.js";
import { History } from "./history.js";
import { Profile } from "./profile.js";
import { Risk } from "./risk.js";

// Until a history has been read, the verdict would be about nothing.
function Waiting({ site }) {
  const card = (title, content) =>
    html`<${Card}
      ><h2 class="verdict">${title}</h2>
      ${content}<//
    >`;
  if (!site.own) {
    const seen = count(site.population_posts_seen, "post");
    return card(
      "Part of the crowd",
      html`<p>This is not your account. Tagveil has counted ${seen} from other people.</p>`,
    );
  }
  if (site.mode === "off")
    return card("Switched off", html`<p>Nothing is being read. Switch this site on under Protection.</p>`);
  if (site.connected) return card("Reading your bookmarks…", html`<progress aria-label="Reading" />`);
  return card(
    "Not connected yet",
    html`
      <p>
        Tagveil has read none of your bookmarks. ${site.takes_token ? "Give it an API token, or use" : "Use"} your site
        in a browser that goes through Tagveil.
      </p>
      ${site.takes_token && html`<${TokenForm} site=${site} />`}
      <a class=${site.takes_token ? "button" : "button primary"} href=${link({ view: "setup" })}>Set up a browser</a>
    `,
  );
}

// Some sites have no history to read, and a failed reading is no reading under way.
function isRead({ own, all_bookmarks, synced_at, connected, activity, paused, problems }) {
  return own && Boolean(all_bookmarks || synced_at || (connected && !activity && (paused || problems.length)));
}

export function Overview({ site, status: { threshold_bits: threshold } }) {
  const read = isRead(site);
  return html`
    ${site.problems.filter((text) => text !== site.paused).map((text) => html`<${Notice} text=${text} />`)}
    <${News} site=${site} />
    <div class="columns">
      <div class="stack"><${read ? Findings : Waiting} site=${site} /></div>
      <div class="stack">
        ${read && html`<${Risk} site=${site} threshold=${threshold} />`}
        <${Account} site=${site} />
      </div>
    </div>
    ${site.all_tags > 0 && html`<${Profile} site=${site} />`}
    ${!site.collecting && html`<${History} site=${site} threshold=${threshold} />`}
  `;
}
