import { html } from "../../lib/html.js";
import { reviewLink } from "./matters.js";

const STEPS = [
  [undefined, "Tick"],
  ["margin", "Hide"],
  ["done", "Check"],
];

// Where the user is on the road. The steps behind them are links.
export function Steps({ site, matter, at }) {
  const here = STEPS.findIndex(([step]) => step === at);
  const item = ([step, label], place) => html`
    <li aria-current=${place === here && "step"}>
      ${place < here ? html`<a href=${reviewLink(site, matter, step)}>${label}</a>` : label}
    </li>
  `;
  return html`<ol class="steps" aria-label="Steps">
    ${STEPS.map(item)}
  </ol>`;
}
