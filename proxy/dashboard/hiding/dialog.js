// Making bookmarks private, or public again: see the list, agree, watch, undo.

import { callSite } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { refresh, topicLabels } from "../lib/state.js";
import { bits, list, makesDecoys } from "../lib/words.js";
import { Form } from "../parts/actions.js";
import { Points, Quiet } from "../parts/basics.js";
import { LeftAlone } from "../parts/bookmarks.js";
import { openDialog, Question } from "../parts/dialog.js";
import { Tick } from "../parts/fields.js";
import { Checklist } from "./checklist.js";
import { NeedsLogin, passwordIn, PasswordOffer } from "./logins.js";
import { Outcome } from "./outcome.js";
import { wordsFor } from "./wording.js";
import { askHiding, urlsOf, useChange, Working } from "./work.js";

const previewOf = (site, job, choice) => askHiding(site, job === "hide" ? "/preview" : "/unhide/preview", choice);

function riskText(risk) {
  const [before, after] = risk ? [bits(risk.before_bits), bits(risk.after_bits)] : [];
  return before !== after && `Hiding all of these takes the risk that visitors see from ${before} to ${after}.`;
}

function Offers({ site, preview }) {
  const topics = list(topicLabels(preview.offer_keep_private));
  const keep = html`<${Tick} name="keep">From now on, keep new bookmarks private when they point to: ${topics}<//>`;
  const visitors = html`
    <${Tick} name="visitors">Count only what visitors see, so that hidden bookmarks leave the findings<//>
  `;
  return html`
    ${topics && keep} ${preview.offer_public_audience && !makesDecoys(site.mode) && visitors}
    <${PasswordOffer} text=${preview.offer_password} />
  `;
}

function Choosing({ site, job, preview, hidden, agree, close }) {
  const [spared, setSpared] = useState(new Set());
  const urls = urlsOf(preview.bookmarks).filter((url) => !spared.has(url));
  const buttons = html`
    <div class="buttons">
      <button type="button" onClick=${() => close()}>Cancel</button>
      <button class="primary" disabled=${!urls.length}>${wordsFor(site)[job].button(urls.length)}</button>
    </div>
  `;
  return html`
    <${Form} class="region choosing" hidden=${hidden} buttons=${buttons} onSubmit=${(values) => agree(urls, values)}>
      ${!hidden && html`<${Question}>${wordsFor(site)[job].question}<//>`}
      <div class="list-and-notes">
        <${Checklist} bookmarks=${preview.bookmarks} spared=${spared} setSpared=${setSpared} />
        <div class="notes">
          ${job === "hide" && html`<${Offers} site=${site} preview=${preview} />`}
          <${Points} texts=${preview.notices} />
          <${Quiet} text=${riskText(preview.risk)} />
          <${LeftAlone} skipped=${preview.skipped} />
        </div>
      </div>
    <//>
  `;
}

// An undo may have no bookmark left to publish, and still a rule for new saves to take back.
function Nothing({ site, job, choice, preview, hidden, agree, close }) {
  const hasRule = job === "unhide" && (choice.hide || choice.matters);
  const buttons = html`
    <div class="buttons">
      <button type="button" onClick=${() => close()}>Close</button>
      ${hasRule && html`<button class="primary">Take back its rule for new saves</button>`}
    </div>
  `;
  return html`
    <${Form} hidden=${hidden} buttons=${buttons} onSubmit=${() => agree([])}>
      ${!hidden && html`<${Question}>${wordsFor(site)[job].nothing}<//>`}
      <${Points} texts=${preview.notices} />
      <${LeftAlone} skipped=${preview.skipped} />
    <//>
  `;
}

function Change({ site, job, choice, first, close }) {
  const [preview, setPreview] = useState(first);
  const [switched, setSwitched] = useState(false);
  const change = useChange(site);

  async function setAudience(audience) {
    await callSite(site, "PATCH", "", { audience });
    await refresh();
  }

  async function agree(urls, values) {
    if (job === "unhide") return change.run(job, { urls, hide: choice.hide, matters: choice.matters });
    const keep_private = values.keep && preview.offer_keep_private;
    if (values.visitors) await setAudience("public");
    setSwitched(Boolean(values.visitors));
    return change.run(job, { urls, keep_private, password: passwordIn(values) });
  }

  if (preview.cannot && preview.bookmarks.length) {
    const again = async () => setPreview(await previewOf(site, job, choice));
    return html`
      <${Question}>Connect first<//>
      <${NeedsLogin} site=${site} reason=${preview.cannot} done=${again} />
      <div class="buttons"><button onClick=${() => close()}>Cancel</button></div>
    `;
  }
  const { working, result } = change;

  const undone = () => switched && setAudience(site.audience_chosen ? site.audience : null);
  const done = html`<button class="primary" onClick=${() => close()}>Done</button>`;
  // The list is only put out of sight during the work, so that a failure comes back to it as it was left.
  const asking = { site, job, choice, preview, hidden: Boolean(working), agree, close };
  return [
    !result && html`<${preview.bookmarks.length ? Choosing : Nothing} ...${asking} />`,
    working && html`<${Working} site=${site} ...${working} leave=${close} />`,
    result && !working && html`<${Outcome} change=${change} undone=${undone}>${done}<//>`,
  ];
}

async function show(site, job, choice) {
  const first = await previewOf(site, job, choice);
  await openDialog(
    (close) => html`<${Change} site=${site} job=${job} choice=${choice} first=${first} close=${close} />`,
  );
}

// `choice` is what the preview takes: topics, tags, urls and so on.
export const hide = (site, choice) => show(site, "hide", choice);
export const unhide = (site, choice) => show(site, "unhide", choice);
