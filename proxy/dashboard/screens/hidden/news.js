// Work under way, and new bookmarks that were kept private. The overview shows this too.

import { unhide } from "../../hiding/dialog.js";
import { askHiding, endText, Meter, toastOutcome } from "../../hiding/work.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { refresh } from "../../lib/state.js";
import { count } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Card, Notice, Outward } from "../../parts/basics.js";
import { Paged, RowButton } from "../../parts/bookmarks.js";

import { Entry } from "./entries.js";

async function tell(site, rest, body) {
  await askHiding(site, rest, body);
  await refresh();
}

function UnderWay({ site }) {
  const { progress, pending } = site.hiding;
  if (!progress && !pending) return null;
  const waiting = html`
    <p>
      ${count(pending, "change")} of visibility still to be made. Tagveil carries on as soon as it can use the site.
      ${endText(site.hiding.seconds_left)}
    </p>
  `;
  return html`
    <${Card}>
      ${progress ? html`<${Meter} site=${site} ...${progress} />` : waiting}
      <${Button} onClick=${() => tell(site, "/stop", {})}>Stop<//>
    <//>
  `;
}

async function publish(site, entry) {
  const outcome = await askHiding(site, "/publish", { id: entry.id });
  await refresh();
  if (outcome.skipped.some((each) => each.changed)) await unhide(site, { urls: [entry.url] });
  else toastOutcome(site, "unhide", outcome);
}

// Saves that should have been made private, and could not be.
function StillPublic({ site }) {
  const { data: entries, error } = useLoad(() => askHiding(site, "/still-public"), [site.revision]);
  if (!entries?.length) return html`<${Notice} text=${error} />`;
  const draw = (entry) => {
    const buttons = html`
      <${RowButton}
        label="Leave it public"
        bookmark=${entry}
        onClick=${() => tell(site, "/keep", { ids: [entry.id] })}
      />
      <${Outward} class="button primary" url=${entry.link ?? site.url} text="Open it on the site" />
    `;
    return html`<${Entry} key=${entry.id} entry=${entry} buttons=${buttons} />`;
  };
  return html`
    <${Card} title=${html`<span class="bad">Still public: ${count(entries.length, "new bookmark")}</span>`}>
      <p>Tagveil could not make ${entries.length === 1 ? "this" : "these"} private. You can do that on the site.</p>
      <${Paged} items=${entries} draw=${draw} size=${5} />
    <//>
  `;
}

function Caught({ site }) {
  const { data: caught, error } = useLoad(() => askHiding(site, "/caught"), [site.revision, site.hiding.caught]);
  if (!caught?.length) return html`<${Notice} text=${error} />`;
  const keep = (entries) => tell(site, "/keep", { ids: entries.map(({ id }) => id) });
  const draw = (entry) => {
    const buttons = html`
      <${RowButton} label="Publish" bookmark=${entry} onClick=${() => publish(site, entry)} />
      <${RowButton} label="Keep private" bookmark=${entry} onClick=${() => keep([entry])} class="primary" />
    `;
    return html`<${Entry} key=${entry.id} entry=${entry} buttons=${buttons} />`;
  };
  const every = caught.length > 1 && html`<${Button} onClick=${() => keep(caught)}>Keep all private<//>`;
  return html`
    <${Card} title="${count(caught.length, "new bookmark")} kept private" aside=${every}>
      <${Paged} items=${caught} draw=${draw} size=${5} />
    <//>
  `;
}

export const News = ({ site }) => html`
  ${site.hiding.still_public > 0 && html`<${StillPublic} site=${site} />`} <${UnderWay} site=${site} />
  ${site.hiding.caught > 0 && html`<${Caught} site=${site} />`}
`;
