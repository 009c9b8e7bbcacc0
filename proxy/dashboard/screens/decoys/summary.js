import { siteLink } from "../../lib/address.js";
import { html } from "../../lib/html.js";
import { bits, count, isOrAre, makesDecoys, percent, when } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Notice, Quiet } from "../../parts/basics.js";
import { confirm } from "../../parts/dialog.js";
import { useActivity } from "./activity.js";
import { PurgeButton } from "./removal.js";
import { maybeOnSite } from "./states.js";

function doneText({ outlook, rate, max_rate: ceiling, collecting }, threshold) {
  if (outlook.end === "no_pages") return "No unused page is left that would help.";
  if (outlook.end === "no_gain") return "Done: no further decoy would lower your risk.";
  if (collecting) return "Done for now. More will follow as you save bookmarks.";
  const over = outlook.risk_bits > threshold;
  const risk = `Your risk comes to ${bits(outlook.risk_bits)}, ${over ? "which is over" : "within"} your threshold.`;
  if (outlook.end === "threshold") return `Done. ${risk} More decoys will follow if it rises.`;
  const limit = rate === "auto" ? `ceiling of ${percent(ceiling)}` : `rate of ${percent(rate)}`;
  const cure = over && outlook.cure ? ` A rate of ${percent(outlook.cure.rate)} would bring it under.` : "";
  return `Done: one more decoy would pass your ${limit}. ${risk}${cure} More will follow as you save bookmarks.`;
}

function owedText(site, threshold) {
  const { mode, outlook, decoys, paused, connected, daily_cap: cap, next_decoy_at: due } = site;
  if (!makesDecoys(mode)) return "Tagveil is posting no decoys here.";
  if (!outlook) return "Drafting the decoys…";
  if (!outlook.decoys)
    return decoys.accepted ? "The decoys that you accepted are waiting to be posted." : doneText(site, threshold);
  const amount = count(outlook.decoys, "decoy");
  if (!cap) return `${amount} still to post, but none will go out while your daily limit is 0.`;
  if (mode === "suggest") return `${amount} still to answer. Only those that you accept are posted.`;
  if (!connected) return `${amount} still to post. None can go out until Tagveil has a login or an API token.`;
  const span = `At a pace like your own, that takes about ${count(Math.ceil(outlook.days), "day")}.`;
  return `${amount} still to post. ${span}${due && !paused ? ` The next is due ${when(due)}.` : ""}`;
}

export function Summary({ site, threshold, run, working }) {
  const activity = useActivity(site, working) ?? site.activity;
  const { posted = 0, adopted = 0 } = site.decoys;
  const unsure = maybeOnSite(site) - posted;
  const canStart = !makesDecoys(site.mode) && !site.refusal;
  const canSend = site.mode === "forge" && site.connected && site.daily_cap > 0 && site.outlook?.decoys > 0;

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
    <p>${owedText(site, threshold)}</p>
    <${Notice}
      text=${site.purge_unfinished && !working && "The last purge did not finish, so decoys may still be on the site."}
    />
    <${Quiet} text=${activity ?? (working && "Working…")} />
    <${Notice} text=${site.paused && `Paused. ${site.paused}`} tone="mild" />
    <${Quiet} text=${site.refusal} />
    <div class="buttons start">
      ${canStart && html`<a class="button primary" href=${siteLink(site, "protection")}>See what decoys would do</a>`}
      ${canSend && html`<${Button} onClick=${send}>Post them now…<//>`}
      <${PurgeButton} site=${site} run=${run} />
    </div>
  `;
}
