// What is owed, the suggestions that wait for an answer, and the log of every decoy.

import { callSite } from "../../lib/api.js";
import { html, useState } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { refresh } from "../../lib/state.js";
import { makesDecoys } from "../../lib/words.js";
import { Card, Notice } from "../../parts/basics.js";
import { Changed, Log, Suggestions } from "./lists.js";
import { Result } from "./removal.js";
import { Summary } from "./summary.js";
import { Supply } from "./supply.js";

export function Decoys({ site, status }) {
  const [result, setResult] = useState(null);
  const [jobs, setJobs] = useState(0);
  const { data: all, error } = useLoad(() => callSite(site, "GET", "/decoys"), [site.decoys, site.revision]);

  // Sends, deletes or purges, and keeps the outcome on show.
  async function run(job, verb, body) {
    setResult(null);
    setJobs((under) => under + 1);
    try {
      const outcome = await callSite(site, "POST", `/decoys/${job}`, body);
      setResult({ outcome, verb });
      return outcome;
    } finally {
      await refresh();
      setJobs((under) => under - 1);
    }
  }

  return html`
    <${Card}>
      <${Summary} site=${site} threshold=${status.threshold_bits} run=${run} working=${jobs > 0} />
      <div class="region" role="status">${result && html`<${Result} ...${result} />`}</div>
    <//>
    <${Notice} text=${error} />
    ${all && html`<${Changed} site=${site} all=${all} run=${run} /> <${Suggestions} site=${site} all=${all} /> <${Log} site=${site} all=${all} run=${run} />`}
    ${makesDecoys(site.mode) && status.feeds.length > 0 && html`<${Supply} feeds=${status.feeds} />`}
  `;
}
