// A change of visibility while it runs, and what came of it.

import { callSite } from "../lib/api.js";
import { html, useEffect, useState } from "../lib/html.js";
import { count, figure, isOrAre } from "../lib/words.js";
import { Button } from "../parts/actions.js";
import { Notice, Progress, Quiet } from "../parts/basics.js";
import { LeftAlone } from "../parts/bookmarks.js";
import { Question } from "../parts/dialog.js";

export const JOBS = {
  hide: { as: "private", listed: "hidden" },
  unhide: { as: "public", listed: "restored" },
};
const PROGRESS_MILLISECONDS = 500;
const STILL_YOURS = "You still see them when you are logged in. You can make them public again under Hidden.";

export const askHiding = (site, rest, body) => callSite(site, body ? "POST" : "GET", `/hiding${rest}`, body);

export const doneIn = (job, outcome) => outcome[JOBS[job].listed];

export function outcomeText(job, outcome) {
  const done = doneIn(job, outcome).length;
  if (!done) return `No bookmark was made ${JOBS[job].as}`;
  return `${count(done, "bookmark")} ${isOrAre(done)} now ${JOBS[job].as}`;
}

export const Meter = ({ action, done, total }) => html`
  <${Progress}
    label="Making bookmarks ${JOBS[action].as}: ${figure(done)} of ${figure(total)}"
    done=${done}
    total=${total}
  />
`;

export function Working({ site, job, total, close }) {
  const [progress, setProgress] = useState({ action: job, done: 0, total });
  useEffect(() => {
    // The job's own answer tells of a failure.
    const look = async () => setProgress((await askHiding(site, "/progress").catch(() => null)) ?? ((last) => last));
    const timer = setInterval(look, PROGRESS_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);
  return html`
    <${Question}>Working…<//>
    <${Meter} ...${progress} />
    <div class="buttons">
      <${Button} onClick=${() => askHiding(site, "/stop", {})}>Stop<//>
      <button type="button" onClick=${() => close()}>Carry on in the background</button>
    </div>
  `;
}

export function Outcome({ job, outcome, undo, close }) {
  const hid = job === "hide" && outcome.hidden.length > 0;
  return html`
    <${Question}>${outcomeText(job, outcome)}<//>
    <${Notice} text=${outcome.message} tone=${outcome.failed ? "bad" : "mild"} />
    <${LeftAlone} skipped=${outcome.skipped} />
    <${Quiet} text=${hid && STILL_YOURS} />
    <div class="buttons">
      ${hid && html`<${Button} onClick=${undo}>Undo<//>`}
      <button class="primary" onClick=${() => close()}>Done</button>
    </div>
  `;
}
