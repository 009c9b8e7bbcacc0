// Hiding, decoys and both, side by side.

import { hide } from "../../hiding/dialog.js";
import { callSite } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { bits, count, percent } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Card, Notice, Quiet } from "../../parts/basics.js";

// Each is [kind, label, risk, risk once the decoys are filtered out].
function waysOf({ now_bits: now, decoys_bits: decoys, cure, points, rate, public_bookmarks: total }) {
  const { hidden, hiding_bits: hiding, both_bits: both } = cure ?? points.at(-1);
  return [
    ["now", "Neither", now, now],
    hidden > 0 && ["hiding", `Hide ${count(hidden, "bookmark")} (${percent(hidden / total)})`, hiding, hiding],
    ["decoys", `Decoys at ${percent(rate)}, at best`, decoys, now],
    hidden > 0 && ["both", "Both", both, hiding],
  ].filter(Boolean);
}

function Ways({ site, curves }) {
  const cell = (risk) => html`<td class=${risk > curves.threshold_bits ? "bad" : "good"}>${bits(risk)}</td>`;
  const line = ([kind, label, ...risks]) => html`
    <tr>
      <th scope="row">${label} ${kind === curves.recommended && html`<span class="count">Recommended</span>`}</th>
      ${risks.map(cell)}
    </tr>
  `;
  const cure =
    curves.cure?.hidden > 0 &&
    html`
      <${Button}
        class=${curves.recommended === "hiding" ? "primary" : null}
        onClick=${() => hide(site, { to_threshold: true, without_decoys: true })}
      >
        See the ${count(curves.cure.hidden, "bookmark")}…
      <//>
    `;
  return html`
    <table>
      <thead>
        <tr>
          <td></td>
          <th scope="col">Risk to visitors</th>
          <th scope="col">If they filter out decoys</th>
        </tr>
      </thead>
      <tbody>
        ${waysOf(curves).map(line)}
      </tbody>
    </table>
    <p>${curves.advice}</p>
    ${cure}
  `;
}

export function Comparison({ site, draft: { audience, exclude, population, strategy, rate, max_rate }, threshold }) {
  const values = { audience, exclude, population, strategy, rate, max_rate, mode: "watch" };
  const ask = () => callSite(site, "POST", "/hiding/curves", values);
  const { data: curves, error } = useLoad(ask, [values, site.revision, threshold], { wait: 250 });
  return html`
    <${Card} title="Hiding, decoys or both">
      <${Notice} text=${error} />
      <${Quiet} text=${curves === null && "The comparison appears once Tagveil has seen enough of your public tags."} />
      ${curves && html`<${Ways} site=${site} curves=${curves} />`}
    <//>
  `;
}
