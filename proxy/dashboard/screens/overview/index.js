import { link, siteLink } from "../../lib/address.js";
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
import { Verdict } from "./verdict.js";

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
  // Some sites have no history to read, and a failed reading is no reading under way.
  if (site.connected && !site.activity && (site.paused || site.problems.length))
    return card(site.verdict.headline, html`<p>${site.verdict.text}</p>`);
  if (site.connected) return card("Reading your bookmarks…", html`<progress aria-label="Reading" />`);
  const kind = site.takes_token ? "button" : "button primary";
  const browser = html`
    <p>${site.takes_token ? "Or use" : "Use"} your site in a browser that goes through Tagveil.</p>
    <a class=${kind} href=${link({ view: "setup" })}>Set up a browser</a>
  `;
  return card(
    "Not connected yet",
    html`
      <p>Tagveil has read none of your bookmarks.</p>
      ${site.takes_token && html`<${TokenForm} site=${site} />`} ${site.origins.length > 0 && browser}
    `,
  );
}

// A gap in the checking of saves is most often mended by an API token.
function Problems({ site }) {
  const lacksToken = site.takes_token && ["token", "no_login"].includes(site.unchecked?.cause);
  const connect = html`<a class="button primary" href=${siteLink(site, "settings")}>Give an API token</a>`;
  const notice = (text) => html`<${Notice} text=${text} /> ${lacksToken && text === site.unchecked.text && connect}`;
  return site.problems.filter((text) => text !== site.paused).map(notice);
}

export function Overview({ site, status: { threshold_bits: threshold, model } }) {
  const read = site.own && site.verdict.code !== "not_read";
  const main = read
    ? html`<${Verdict} site=${site} model=${model} /> <${Findings} site=${site} />`
    : html`<${Waiting} site=${site} />`;
  return html`
    <${Problems} site=${site} />
    <${News} site=${site} />
    <div class="columns">
      <div class="stack">${main}</div>
      <div class="stack">
        ${read && html`<${Risk} site=${site} threshold=${threshold} />`}
        <${Account} site=${site} />
      </div>
    </div>
    ${site.all_tags > 0 && html`<${Profile} site=${site} />`}
    ${!site.collecting && html`<${History} site=${site} threshold=${threshold} />`}
  `;
}
