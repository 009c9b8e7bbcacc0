import { siteLink } from "../../lib/address.js";
import { html } from "../../lib/html.js";
import { count, isOrAre, makesDecoys, when } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Notice, Quiet } from "../../parts/basics.js";
import { confirm } from "../../parts/dialog.js";
import { PurgeButton } from "./removal.js";
import { maybeOnSite } from "./states.js";

function owedText({ mode, owed, decoys, paused, connected, daily_cap: cap, next_decoy_at: due }) {
  if (!makesDecoys(mode)) return "Tagveil is posting no decoys here.";
  if (!owed.posts) return "No more decoys are needed just now. More will follow as you save bookmarks.";
  const amount = `About ${count(owed.posts, "decoy")} (${count(owed.tags, "tag")})`;
  if (!cap) return `${amount} would reach your rate, but none will be posted while your daily limit is 0.`;
  const looking = decoys.suggested || paused ? "" : " Looking for pages to suggest…";
  if (mode === "suggest") return `${amount} would reach your rate. Only those that you accept are posted.${looking}`;
  if (!connected) return `${amount} still to post. None can go out until Tagveil has a login or an API token.`;
  const span = owed.days ? ` At a pace like your own, that takes about ${count(Math.ceil(owed.days), "day")}.` : "";
  return `${amount} still to post.${span}${due && !paused ? ` The next is due ${when(due)}.` : ""}`;
}

export function Summary({ site, run }) {
  const { posted = 0, adopted = 0 } = site.decoys;
  const unsure = maybeOnSite(site) - posted;
  const canStart = !makesDecoys(site.mode) && !site.refusal;
  const canSend = site.mode === "forge" && site.connected && site.daily_cap > 0 && site.owed.posts > 0;

  async function send() {
    const points = [
      "This posts the remaining decoys at once, up to your daily limit.",
      "A burst of bookmarks is easier to spot than the usual pace.",
    ];
    if (await confirm({ title: "Post the decoys now?", points, yes: "Post now" })) await run("send", "Posted");
  }

  return html`
    <h2 class="verdict">${posted ? count(posted, "decoy") : "No decoys"} ${unsure > 0 && "known to be "}on the site</h2>
    ${unsure > 0 && html`<p>The site has not confirmed ${count(unsure, posted ? "other" : "decoy")} yet.</p>`}
    ${adopted > 0 && html`<p>${count(adopted, "former decoy")} ${isOrAre(adopted)} kept there as yours.</p>`}
    <p>${owedText(site)}</p>
    <${Notice} text=${site.purge_unfinished && "The last purge did not finish, so decoys may still be on the site."} />
    <${Quiet} text=${site.activity} />
    <${Notice} text=${site.paused && `Paused. ${site.paused}`} tone="mild" />
    <${Quiet} text=${site.refusal} />
    <div class="buttons start">
      ${canStart && html`<a class="button primary" href=${siteLink(site, "protection")}>See what decoys would do</a>`}
      ${canSend && html`<${Button} onClick=${send}>Post them now…<//>`}
      <${PurgeButton} site=${site} run=${run} />
    </div>
  `;
}
