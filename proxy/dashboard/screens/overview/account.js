import { siteLink } from "../../lib/address.js";
import { callSite } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { refresh } from "../../lib/state.js";
import { figure, makesDecoys, when } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Card, Notice, Quiet } from "../../parts/basics.js";
import { toast } from "../../parts/toast.js";

function connection(site) {
  if (site.mode === "off") return "Switched off";
  if (!site.connected) return site.takes_token ? "No login or API token" : "No login seen";
  return site.has_token ? "By API token" : "Logged in";
}

function rowsOf(site) {
  const visitors = site.audience === "public";

  const connects = site.uses_login || site.has_token || site.mode === "off";
  return [
    connects && ["Connection", html`<b class=${site.connected ? "good" : null}>${connection(site)}</b>`],
    ["Last save noticed", site.last_bookmark_at ? when(site.last_bookmark_at) : "no new one yet"],
    ["History read", site.synced_at ? when(site.synced_at) : "not yet"],
    ["Your bookmarks", figure(site.all_bookmarks)],
    visitors && ["Public bookmarks", figure(site.bookmarks)],
    [visitors ? "Public tags" : "Tags", figure(site.all_tags)],
    ["Of those, with a category", figure(site.real_tags)],
    site.hiding.hidden > 0 && ["Hidden by Tagveil", figure(site.hiding.hidden)],
    (makesDecoys(site.mode) || site.decoy_tags > 0) && ["Decoys on the site", figure(site.decoys.posted ?? 0)],
  ].filter(Boolean);
}

export function Account({ site }) {
  async function sync() {
    await callSite(site, "POST", "/sync");
    toast("Your history is up to date.");
    await refresh();
  }

  const lacksToken = site.takes_token && site.own && site.mode !== "off" && !site.connected && site.all_bookmarks > 0;
  return html`
    <${Card} title="This account">
      <dl>
        ${rowsOf(site).map(
          ([term, value]) =>
            html`<div>
              <dt>${term}</dt>
              <dd>${value}</dd>
            </div>`,
        )}
      </dl>
      ${site.all_tags > 0 && html`<small>A tag counts once for each bookmark that has it.</small>`}
      <${Quiet} text=${site.activity} />
      <${Notice} text=${site.paused && `Paused. ${site.paused}`} tone="mild" />
      ${site.connected && site.own && html`<${Button} onClick=${sync}>Read my history again<//>`}
      ${lacksToken && html`<a class="button" href=${siteLink(site, "settings")}>Give an API token</a>`}
    <//>
  `;
}
