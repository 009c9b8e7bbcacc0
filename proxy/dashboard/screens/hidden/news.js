// Work under way, and new bookmarks that were kept private. The overview shows this too.

import { askHiding, Meter, outcomeText } from "../../hiding/work.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { refresh } from "../../lib/state.js";
import { count } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Card, Notice } from "../../parts/basics.js";
import { Paged, RowButton } from "../../parts/bookmarks.js";
import { toast } from "../../parts/toast.js";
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
    </p>
  `;
  return html`
    <${Card}>
      ${progress ? html`<${Meter} ...${progress} />` : waiting}
      <${Button} onClick=${() => tell(site, "/stop", {})}>Stop<//>
    <//>
  `;
}

async function publish(site, entry) {
  const outcome = await askHiding(site, "/publish", { id: entry.id });
  const why = outcome.message || outcome.skipped[0]?.reason || "";
  toast(`${outcomeText("unhide", outcome)}. ${why}`, outcome.restored.length ? "good" : "bad");
  await refresh();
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
  <${UnderWay} site=${site} />
  ${site.hiding.caught > 0 && html`<${Caught} site=${site} />`}
`;
