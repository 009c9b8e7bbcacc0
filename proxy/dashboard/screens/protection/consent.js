// What the user is told before decoys begin or change.

import { callSite } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { Quiet } from "../../parts/basics.js";
import { Row } from "../../parts/bookmarks.js";
import { confirm } from "../../parts/dialog.js";

const YES = { forge: "Agree and start posting", suggest: "Agree and see suggestions" };

function Samples({ samples, note }) {
  if (!samples.length) return null;
  const row = (sample) =>
    html`<${Row} bookmark=${sample}>${sample.notes && html`<q dir="auto">${sample.notes}</q>`}<//>`;
  return html`
    <h3>Decoys would look like these</h3>
    <${Quiet} text=${note} />
    <ul class="log">
      ${samples.map(row)}
    </ul>
  `;
}

// Resolves to whether they agree to these changes of the site's keys.
export async function consent(site, changes) {
  const told = await callSite(site, "POST", "/preview", changes);
  return confirm({
    title: "Before you agree",
    points: told.notices,
    yes: YES[changes.mode] ?? "Agree and apply",
    more: html`<${Samples} samples=${told.samples} note=${told.samples_note} />`,
  });
}
