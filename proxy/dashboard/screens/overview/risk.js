// How much the mix of tags stands out.

import { html } from "../../lib/html.js";
import { state } from "../../lib/state.js";
import { bits, list, percent } from "../../lib/words.js";
import { Card } from "../../parts/basics.js";
import { Advice } from "./verdict.js";

function Gauge({ site, threshold }) {
  const most = Math.max(2 * threshold, 1.15 * site.actual_risk_bits, 1.15 * site.apparent_risk_bits, 0.1);
  const at = (value) => `${(100 * value) / most}%`;
  return html`
    <div class="gauge" aria-hidden="true">
      <span class="zone" style=${{ width: at(threshold) }}></span>
      ${site.decoy_tags > 0 && html`<i class="actual" style=${{ left: at(site.actual_risk_bits) }}></i>`}
      <i class=${site.decoy_tags ? "apparent" : "actual"} style=${{ left: at(site.apparent_risk_bits) }}></i>
      <small class="low">Like the crowd</small>
      <small class="high">Unusual</small>
      <small class="limit" style=${{ left: `clamp(3.5em, ${at(threshold)}, 100%)` }}>Threshold ${threshold}</small>
    </div>
  `;
}

function Collecting({ site }) {
  const enough = state.choices.enough_tags;
  return html`
    <${Card} title="Still collecting tags">
      <p>
        To say whether your mix of interests stands out, Tagveil needs ${enough} tags with a category, and has
        ${site.real_tags}. With fewer, chance alone would make anyone look unusual.
      </p>
      <progress max=${enough} value=${site.real_tags} aria-label="Tags seen" />
    <//>
  `;
}

export function Risk({ site, threshold }) {
  if (site.collecting) return html`<${Collecting} site=${site} />`;
  const rank =
    site.more_unusual_than !== null &&
    html`
      To ${site.audience === "public" ? "visitors" : "whoever runs the site"}, you look
      <b>more unusual than ${percent(Math.min(site.more_unusual_than, 0.99))}</b> of reference users.
    `;
  return html`
    <${Card}>
      <h2 class=${site.warning && "bad"}>
        ${site.warning ? "Your tags stand out" : "Your mix of interests is within your threshold"}
      </h2>
      <p>${rank} ${site.leading_categories.length > 0 && `What shows most: ${list(site.leading_categories)}.`}</p>
      <p class="figure">
        <span class=${site.decoy_tags ? "apparent" : "actual"}><b>${bits(site.apparent_risk_bits)}</b> of risk</span>
        ${site.decoy_tags > 0 && html`<span class="actual">${site.actual_risk_bits.toFixed(2)} without decoys</span>`}
      </p>
      <${Gauge} site=${site} threshold=${threshold} />
      <${Advice} site=${site} about="risk" />
      <details>
        <summary>What does this number mean?</summary>
        <p class="quiet">
          It compares the categories of your tags with everyone else's. At 0 bits your mix is the crowd's, and a
          profiler learns nothing from it. The higher it is, the more your mix says about you. A low risk does not hide
          any single bookmark, your strongest interest or your rare tags. Reference users are real people from a public
          sample of the Delicious bookmarking site.
        </p>
      </details>
    <//>
  `;
}
