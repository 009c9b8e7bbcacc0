// What the user is told before decoys begin or change. The figures are those of the drafted decoys.

import { callSite } from "../../lib/api.js";
import { html, useState } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { percent } from "../../lib/words.js";
import { Notice, Points, Quiet } from "../../parts/basics.js";
import { Row } from "../../parts/bookmarks.js";
import { openDialog, Question } from "../../parts/dialog.js";
import { useActivity } from "../decoys/activity.js";

const YES = { forge: "Agree and start posting", suggest: "Agree and see suggestions" };

function Samples({ samples, note }) {
  if (!samples.length) return null;
  const row = (sample) =>
    html`<${Row} bookmark=${sample}>${sample.notes && html`<q dir="auto">${sample.notes}</q>`}<//>`;
  return html`
    <h3>A sample</h3>
    <${Quiet} text=${note} />
    <ul class="log">
      ${samples.map(row)}
    </ul>
  `;
}

// The settings that would reach the threshold, where those that were chosen fall short of it.
function remedy({ outlook }, { max_rate: ceiling, ...draft }, threshold) {
  if (!outlook?.cure || outlook.risk_bits <= threshold || !draft.daily_cap) return null;
  return { rate: "auto", max_rate: Math.max(ceiling, outlook.cure.rate) };
}

function Consent({ site, draft, threshold, proposed, close }) {
  const [changes, setChanges] = useState(proposed);
  const [mayFetch, setMayFetch] = useState(false);
  const ask = () => callSite(site, "POST", `/preview?fetch=${mayFetch}`, changes);
  const { data, error, current } = useLoad(ask, [changes, mayFetch]);
  const told = current && data;
  const activity = useActivity(site, !current);
  const better = told && remedy(told, { ...draft, ...changes }, threshold);
  const plan =
    told &&
    html`
      <${Points} texts=${told.notices.slice(0, told.cautions_from)} />
      ${
        better &&
        html`<button onClick=${() => setChanges({ ...changes, ...better })}>
          Use just enough instead, up to ${percent(better.max_rate)}
        </button>`
      }
      <${Samples} samples=${told.samples} note=${told.samples_note} />
      ${!told.needs_feeds && html`<h3>Good to know</h3>`}
      <${Points} texts=${told.notices.slice(told.cautions_from)} />
    `;
  const next = told?.needs_feeds
    ? html`<button key="read" class="primary" onClick=${() => setMayFetch(true)}>Read the feeds</button>`
    : html`<button key="agree" class="primary" disabled=${!told} onClick=${() => close(changes)}>
        ${YES[changes.mode] ?? "Agree and apply"}
      </button>`;
  return html`
    <${Question}>Before you agree<//>
    <div role="status"><${Quiet} text=${!current && `${activity ?? "Drafting your decoys"}…`} /></div>
    <${Notice} text=${current && error} />
    ${plan}
    <div class="buttons"><button onClick=${() => close()}>Cancel</button> ${next}</div>
  `;
}

// Resolves to the changes of the site's keys that they agree to, if any.
export const consent = (site, proposed, draft, threshold) =>
  openDialog((close) => html`<${Consent} ...${{ site, proposed, draft, threshold, close }} />`);
