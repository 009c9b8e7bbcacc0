// A change of visibility while it runs.

import { callSite } from "../lib/api.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../lib/html.js";
import { refresh } from "../lib/state.js";
import { count, figure, isOrAre } from "../lib/words.js";
import { Button } from "../parts/actions.js";
import { Progress } from "../parts/basics.js";
import { Question } from "../parts/dialog.js";
import { toast } from "../parts/toast.js";

export const JOBS = {
  hide: { as: "private", listed: "hidden" },
  unhide: { as: "public", listed: "restored" },
};
const PROGRESS_MILLISECONDS = 500;

export const askHiding = (site, rest, body) => callSite(site, body ? "POST" : "GET", `/hiding${rest}`, body);
export const urlsOf = (bookmarks) => bookmarks.map(({ url }) => url);

export function outcomeText(job, outcome) {
  const done = outcome[JOBS[job].listed].length;
  if (!done) return `No bookmark was made ${JOBS[job].as}`;
  return `${count(done, "bookmark")} ${isOrAre(done)} now ${JOBS[job].as}`;
}

export const wentWrong = ({ failed, altered, unsent = [], visitor }) =>
  Boolean(failed || altered.length || unsent.length || visitor?.still_visible.length);

export function toastOutcome(job, outcome) {
  const reasons = [...outcome.altered, ...outcome.skipped].slice(0, 1).map(({ reason }) => reason);
  const parts = [`${outcomeText(job, outcome)}.`, outcome.message, ...reasons, outcome.visitor?.text];
  toast(parts.filter(Boolean).join(" "), wentWrong(outcome) || reasons.length ? "bad" : "good");
}

// A job that was carried on is reported as one.
function joined(job, earlier, later) {
  const both = (key) => ({ [key]: [...earlier[key], ...later[key]] });
  const retried = new Set(urlsOf([...later[JOBS[job].listed], ...later.skipped]));
  const skipped = [...earlier.skipped.filter(({ url }) => !retried.has(url)), ...later.skipped];
  return { ...later, ...both(JOBS[job].listed), ...both("altered"), skipped };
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
      if (!watched.current) toastOutcome(job, outcome);
      return outcome;
    } finally {
      setWorking(null);
    }
  }

  return { working, result, run, watched };
}

export function Meter({ action, done, total }) {
  const label = `Making bookmarks ${JOBS[action].as}: ${figure(done)} of ${figure(total)}`;
  return html`<${Progress} label=${label} done=${done} total=${total} />`;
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
    <${Meter} ...${progress} />
    <div class="buttons">
      <${Button} onClick=${() => askHiding(site, "/stop", {})}>Stop<//>
      <${Button} onClick=${() => leave()}>Carry on in the background<//>
    </div>
  `;
}
