// The last two steps: choosing the margin, and what came of hiding.

import { unhide } from "../../hiding/dialog.js";
import { Outcome } from "../../hiding/outcome.js";
import { wordsFor } from "../../hiding/wording.js";
import { useChange, Working } from "../../hiding/work.js";
import { go, siteLink } from "../../lib/address.js";
import { callSite } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { count } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Card, Notice } from "../../parts/basics.js";
import { Margin } from "./margin.js";
import { nameOf, reviewLink } from "./matters.js";
import { Steps } from "./steps.js";

const NO_PROMISE =
  "This improves the odds, and guarantees nothing: a clue may be left among the public bookmarks, and feed readers, search engines and archives keep what they have seen.";

function guardText(site, matter, hidden) {
  if (!hidden) return "It is not hidden on this site, and new saves are not checked for it.";
  if (site.unchecked) return null; // the notice says why
  return matter.words && wordsFor(site).guard;
}

// This comes from Tagveil, so it holds after a reload.
function Standing({ site, matter, canUndo }) {
  const { data: round, error } = useLoad(() => callSite(site, "GET", `/review/${matter.id}`), [site.revision]);
  if (!round) return html`<${Notice} text=${error} />`;
  const exposed = round.about.filter((bookmark) => bookmark.public).length;
  const undo = html`<${Button} onClick=${() => unhide(site, { matters: [matter.id] })}>Undo…<//>`;
  return html`
    <${Notice} text=${site.unchecked?.text} />
    <${Notice} text=${exposed && `Visitors can still see ${count(exposed, "bookmark")} that you ticked.`} />
    <p>${guardText(site, matter, round.hidden)}</p>
    ${round.hidden && html`<p class="quiet">${NO_PROMISE}</p>`}
    <div class="buttons start">
      ${exposed > 0 && html`<a class="button primary" href=${reviewLink(site, matter, "margin")}>Hide…</a>`}
      <a class=${exposed ? "button" : "button primary"} href=${siteLink(site, "review")}>Protect another matter</a>
      <a class="button" href=${siteLink(site, "visible")}>See what visitors see</a>
      ${canUndo && round.hidden && undo}
    </div>
  `;
}

export function Hiding({ site, status, matter, matters, step }) {
  const change = useChange(site);
  const { working, result } = change;

  async function hide(request, spared) {
    await change.run("hide", request);
    // What was spared stays out of any later margin.
    const spare = (id) => callSite(site, "POST", `/review/${id}`, { unrelated: spared });
    if (spared.length) await Promise.all(request.matters.map(spare));
    if (change.watched.current) go(reviewLink(site, matter, "done"));
  }

  const title = step === "margin" ? html`Hide ${nameOf(matter)}` : nameOf(matter);
  const done = step === "done" && !working;
  return html`
    <${Card} title=${title} aside=${html`<${Steps} site=${site} matter=${matter} at=${step} />`}>
      ${step === "margin" && html`<${Margin} site=${site} model=${status.model} matter=${matter} matters=${matters} hidden=${Boolean(working)} hide=${hide} />`}
      ${working && html`<${Working} site=${site} ...${working} leave=${() => go(siteLink(site, "hidden"))} />`}
      ${done && result && html`<div class="region outcome"><${Outcome} change=${change} /></div>`}
      ${done && html`<${Standing} site=${site} matter=${matter} canUndo=${!result} />`}
    <//>
  `;
}
