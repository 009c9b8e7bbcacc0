// A change of visibility while it runs.

import { callSite } from "../lib/api.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../lib/html.js";
import { refresh } from "../lib/state.js";
import { figure, when } from "../lib/words.js";
import { Button } from "../parts/actions.js";
import { Progress, Quiet } from "../parts/basics.js";
import { Question } from "../parts/dialog.js";
import { toast } from "../parts/toast.js";
import { wordsFor } from "./wording.js";

const LISTED = { hide: "hidden", unhide: "restored" };
const PROGRESS_MILLISECONDS = 500;

export const askHiding = (site, rest, body) => callSite(site, body ? "POST" : "GET", `/hiding${rest}`, body);
export const urlsOf = (bookmarks) => bookmarks.map(({ url }) => url);

export const outcomeText = (site, job, outcome) => wordsFor(site)[job].done(outcome[LISTED[job]].length);

export const wentWrong = ({ failed, altered, unsent = [], visitor }) =>
  Boolean(failed || altered.length || unsent.length || visitor?.still_visible.length);

export function toastOutcome(site, job, outcome) {
  const reasons = [...outcome.altered, ...outcome.skipped].slice(0, 1).map(({ reason }) => reason);
  const parts = [`${outcomeText(site, job, outcome)}.`, outcome.message, ...reasons, outcome.visitor?.text];
  toast(parts.filter(Boolean).join(" "), wentWrong(outcome) || reasons.length ? "bad" : "good");
}

// A job that was carried on is reported as one.
function joined(job, earlier, later) {
  const both = (key) => ({ [key]: [...earlier[key], ...later[key]] });
  const retried = new Set(urlsOf([...later[LISTED[job]], ...later.skipped]));
  const skipped = [...earlier.skipped.filter(({ url }) => !retried.has(url)), ...later.skipped];
  return { ...later, ...both(LISTED[job]), ...both("altered"), skipped };
}

// `run` sends a job, and `result` is then { job, body, outcome }. If the user leaves, Tagveil carries on and a toast
// tells the end.
export function useChange(site) {
  const [working, setWorking] = useState(null);
  const [result, setResult] = useState(null);
  const watched = useRef(true);
  useLayoutEffect(() => () => (watched.current = false), []);

  async function run(job, { password, ...body }, earlier) {
    setWorking({ job, total: body.urls.length });
    try {
      const latest = await askHiding(site, `/${job}`, { ...body, password });
      const outcome = earlier ? joined(job, earlier, latest) : latest;
      await refresh();
      setResult({ job, body, outcome });
      if (!watched.current) toastOutcome(site, job, outcome);
      return outcome;
    } finally {
      setWorking(null);
    }
  }

  return { site, working, result, run, watched };
}

export const endText = (seconds) =>
  seconds >= 60 ? `It should be done ${when(Date.now() / 1000 + seconds + 1)}.` : "";

export function Meter({ site, action, done, total, waiting, seconds_left: seconds }) {
  const label = `${wordsFor(site)[action].doing}: ${figure(done)} of ${figure(total)}`;
  const pace = `${waiting ? "Waiting for the site's rate limit. " : ""}${endText(seconds)}`;
  return html`<${Progress} label=${label} done=${done} total=${total} /> <${Quiet} text=${pace} />`;
}

export function Working({ site, job, total, leave }) {
  const [progress, setProgress] = useState({ action: job, done: 0, total });
  useEffect(() => {
    async function look() {
      const now = await askHiding(site, "/progress").catch(() => null); // the job's own answer tells of a failure
      if (now) setProgress(now);
    }
    const timer = setInterval(look, PROGRESS_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);
  return html`
    <${Question}>Working…<//>
    <${Meter} site=${site} ...${progress} />
    <div class="buttons">
      <${Button} onClick=${() => askHiding(site, "/stop", {})}>Stop<//>
      <${Button} onClick=${() => leave()}>Carry on in the background<//>
    </div>
  `;
}
