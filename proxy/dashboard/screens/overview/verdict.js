// Tagveil's verdict and its advice. Both come decided and worded.

import { siteLink, VIEW_FOR_ADVICE } from "../../lib/address.js";
import { html } from "../../lib/html.js";
import { Card, Points, prose } from "../../parts/basics.js";
import { MatterForm } from "../review/matters.js";
import { Reading } from "../review/reading.js";

const isReview = ({ code }) => VIEW_FOR_ADVICE[code] === "review";

export function Advice({ site, about }) {
  const step = ({ code, text, button }) => html`
    <p>${prose(text)}</p>
    ${button && code in VIEW_FOR_ADVICE && html`<a class="button" href=${siteLink(site, VIEW_FOR_ADVICE[code])}>${button}</a>`}
  `;
  return site.advice.filter((each) => each.about === about && !isReview(each)).map(step);
}

function NextReview({ site, advice: { text, button, figures } }) {
  const toReview = html`<a class="button primary" href=${siteLink(site, "review")}>${button}</a>`;
  return html`
    <div class="region road">
      <p>${prose(text)}</p>
      ${figures.exposed || figures.unreviewed ? toReview : html`<${MatterForm} site=${site} />`}
    </div>
  `;
}

export function Verdict({ site, model }) {
  const { verdict, findings } = site;
  const review = site.advice.find(isReview);
  return html`
    <${Card}>
      <h2 class=${verdict.level === "warning" ? "verdict bad" : "verdict"}>${verdict.headline}</h2>
      <p>${verdict.text}</p>
      <${Reading} model=${model} unread=${findings.unscanned} total=${site.bookmarks} />
      ${!findings.count && html`<div class="quiet"><${Points} texts=${site.coverage} /></div>`}
      ${review && html`<${NextReview} site=${site} advice=${review} />`}
    <//>
  `;
}
