// The bookmarks that point to a sensitive topic.

import { hide } from "../../hiding/dialog.js";
import { siteLink } from "../../lib/address.js";
import { callSite } from "../../lib/api.js";
import { html, useState } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { refresh } from "../../lib/state.js";
import { count, figure, makesDecoys } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Card, Notice } from "../../parts/basics.js";
import { Paged, Row, RowButton } from "../../parts/bookmarks.js";
import { dismiss, Dismissed } from "./dismissals.js";
import { Advice } from "./verdict.js";

const TOPICS_SHOWN = 4;
const AUDIENCES = {
  public: ["This is what visitors can see.", "operator", "Count private bookmarks too"],
  operator: [
    "This is what whoever runs the site can see, private bookmarks included.",
    "public",
    "Count only what visitors see",
  ],
};

function Audience({ site }) {
  const [text, other, label] = AUDIENCES[site.audience];

  async function change() {
    await callSite(site, "PATCH", "", { audience: other });
    await refresh();
  }

  // The audience also decides who sees the decoys, which needs consent.
  const control = makesDecoys(site.mode)
    ? html`<a href=${siteLink(site, "protection")}>Change</a>`
    : html`<${Button} class="link" onClick=${change}>${label}<//>`;
  return html`<p class="quiet">${text} ${control}</p>`;
}

function Finding({ site, finding }) {
  const { topic, label, bookmarks } = finding;
  const exposed = bookmarks.filter((bookmark) => bookmark.public).length;
  const row = (bookmark) => {
    const buttons = html`
      ${!bookmark.public && html`<span class="pill">Private</span>`}
      <${RowButton} label="Not sensitive…" bookmark=${bookmark} onClick=${() => dismiss(site, finding, bookmark)} />
    `;
    return html`<${Row} bookmark=${bookmark} facts=${[`Why: ${bookmark.why}`]} buttons=${buttons} />`;
  };
  const hiding = html`<${Button} aria-label="Hide… ${label}" onClick=${() => hide(site, { topics: [topic] })}
    >Hide…<//
  >`;
  return html`
    <section class="finding" aria-label=${label}>
      <div class="spread">
        <h3>
          ${label} <span class="count bad">${figure(bookmarks.length)}</span>
          ${exposed < bookmarks.length && html`<small>${exposed ? `${figure(exposed)} public` : "all private"}</small>`}
        </h3>
        ${!site.hiding.refusal && exposed > 0 && hiding}
      </div>
      <p>${finding.inference} <span class="quiet">${finding.pattern}</span></p>
      <details>
        <summary>See the ${bookmarks.length === 1 ? "bookmark" : count(bookmarks.length, "bookmark")}</summary>
        <${Paged} items=${bookmarks} draw=${row} size=${10} />
      </details>
    </section>
  `;
}

function Topics({ site, findings }) {
  const [all, setAll] = useState(false);
  const shown = all || findings.length <= TOPICS_SHOWN + 1 ? findings : findings.slice(0, TOPICS_SHOWN);
  const left = findings.length - shown.length;
  return html`
    ${shown.map((finding) => html`<${Finding} key=${finding.topic} site=${site} finding=${finding} />`)}
    ${left > 0 && html`<${Button} onClick=${() => setAll(true)}>Show ${left} more topics<//>`}
  `;
}

export function Findings({ site }) {
  const ask = () => callSite(site, "GET", "/findings");
  const { data: found, error } = useLoad(ask, [site.revision, site.findings, site.audience]);
  return html`
    <${Card} title="Findings">
      <${Advice} site=${site} about="findings" />
      <${Audience} site=${site} />
      <${Notice} text=${error} />
      ${found && html`<${Topics} site=${site} findings=${found.findings} /> <${Dismissed} site=${site} dismissed=${found.dismissed} />`}
    <//>
  `;
}
