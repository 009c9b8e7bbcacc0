// The mode, the audience, and the settings of hiding and decoys. Nothing here takes effect until it is applied.

import { go, siteLink } from "../../lib/address.js";
import { callSite } from "../../lib/api.js";
import { html, useState } from "../../lib/html.js";
import { refresh } from "../../lib/state.js";
import { makesDecoys, MODES } from "../../lib/words.js";
import { Form } from "../../parts/actions.js";
import { Card, Notice } from "../../parts/basics.js";
import { Choice, Choices } from "../../parts/fields.js";
import { toast } from "../../parts/toast.js";
import { Comparison } from "./comparison.js";
import { consent } from "./consent.js";
import { DecoySettings, savedDecoySettings } from "./decoy-settings.js";
import { NewSaves, savedRules } from "./new-saves.js";
import { Threshold } from "./threshold.js";

const AUDIENCES = {
  public: ["Visitors", "Only public bookmarks count. Every decoy is public."],
  operator: [
    "Whoever runs the site",
    "Private bookmarks count too, so hiding does not help. Decoys are public as often as yours are.",
  ],
};

function ModeAndAudience({ site, draft, edit, refusal }) {
  const choice = (key, [value, [label, hint]], more) => html`
    <${Choice}
      name=${key}
      value=${value}
      label=${label}
      hint=${hint}
      checked=${draft[key] === value}
      onChange=${() => edit({ [key]: value })}
      ...${more}
    />
  `;
  const mode = (entry) => choice("mode", entry, { disabled: Boolean(refusal) && makesDecoys(entry[0]) });
  const audience = (entry) => choice("audience", entry, { required: makesDecoys(draft.mode) });
  return html`
    <${Card}>
      <${Choices} title="What Tagveil does on this site">${Object.entries(MODES).map(mode)}<//>
      <${Notice} text=${refusal} tone="mild" />
      <${Choices} title="Who do you want to hide from?">${Object.entries(AUDIENCES).map(audience)}<//>
      ${!draft.audience && html`<small>Until you choose: ${AUDIENCES[site.audience][0].toLowerCase()}. Decoys need your choice.</small>`}
    <//>
  `;
}

export function Protection({ site, status }) {
  const [edits, setEdits] = useState({});
  const rules = savedRules(site);
  const saved = {
    mode: site.mode,
    audience: site.audience_chosen ? site.audience : null,
    ...rules,
    ...savedDecoySettings(site),
  };
  const differs = ([key, value]) => JSON.stringify(value) !== JSON.stringify(saved[key]);
  const changes = Object.fromEntries(Object.entries(edits).filter(differs));
  const draft = { ...saved, ...changes };
  const refusal = site.refusal ?? (site.own ? null : "This is not your own account, so it takes no decoys.");

  async function apply() {
    const touchesDecoys = makesDecoys(draft.mode) && Object.keys(changes).some((key) => !(key in rules));
    const agreed = touchesDecoys ? await consent(site, changes, draft, status.threshold_bits) : changes;
    if (!agreed) return;
    await callSite(site, "PATCH", "", agreed);
    await refresh();
    setEdits({});
    const staying = !makesDecoys(draft.mode) && site.decoys.posted;
    toast(staying ? "Applied. The decoys already posted stay until you purge them." : "Applied.");
    // A new address is also how the extension learns at once that the routes may have changed.
    if (changes.mode) go(siteLink(site, makesDecoys(draft.mode) ? "decoys" : "overview"));
  }

  const bar =
    Object.keys(changes).length > 0 &&
    html`
      <div class="bar-below">
        <span>Not applied yet.</span>
        <button type="button" onClick=${() => setEdits({})}>Discard</button>
        <button class="primary">Apply…</button>
      </div>
    `;
  const edit = (values) => setEdits((earlier) => ({ ...earlier, ...values }));
  const shared = { site, draft, edit, threshold: status.threshold_bits };
  return html`
    <${Form} class="stack" onSubmit=${apply} buttons=${bar}>
      <${ModeAndAudience} ...${shared} refusal=${refusal} />
      ${!site.hiding.refusal && !site.hiding.takes_down && html`<${NewSaves} ...${shared} />`}
      ${!site.hiding.refusal && html`<${Comparison} ...${shared} />`}
      ${!refusal && html`<${DecoySettings} ...${shared} />`}
    <//>
    <${Threshold} threshold=${status.threshold_bits} />
  `;
}
