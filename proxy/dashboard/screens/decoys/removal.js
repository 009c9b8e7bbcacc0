// Purging every decoy, and what came of a job.

import { html } from "../../lib/html.js";
import { count, figure } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Notice, Outward, Progress } from "../../parts/basics.js";
import { titleOf } from "../../parts/bookmarks.js";
import { confirm } from "../../parts/dialog.js";
import { maybeOnSite, STATES } from "./states.js";

export function PurgeButton({ site, run }) {
  if (site.purging) {
    const { done, total } = site.purging;
    return html`<${Progress} label="Purging: ${figure(done)} of ${figure(total)}" done=${done} total=${total} />`;
  }
  if (!maybeOnSite(site) && !site.purge_unfinished) return null;

  async function purge() {
    const points = [
      `This deletes ${count(maybeOnSite(site), "decoy")} from ${site.name} and switches it to Watch, so that no more are posted.`,
      "Your own bookmarks stay. If a decoy has been changed, you are asked about it separately.",
    ];
    if (await confirm({ title: "Remove every decoy?", points, yes: "Purge all", tone: "danger" }))
      await run("purge", "Deleted");
  }

  return html`<${Button} class="danger" onClick=${purge}
    >${site.purge_unfinished ? "Finish the purge…" : "Purge all…"}<//
  >`;
}

export function Result({ verb, outcome: { done, message, skipped, failed, changed } }) {
  const text = `${verb} ${count(done, "decoy")}. ${message}${skipped.length ? " These were left alone:" : ""}`;
  const line = (each) => html`
    <li><${Outward} url=${each.url} text=${titleOf(each)} />: ${each.detail || STATES[each.state]}</li>
  `;
  return html`
    <${Notice} text=${text} tone=${failed || changed ? "bad" : "mild"} />
    ${
      skipped.length > 0 &&
      html`<ul>
        ${skipped.map(line)}
      </ul>`
    }
  `;
}
