// Making bookmarks private, or public again: see the list, agree, watch, undo.

import { callSite } from "../lib/api.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/html.js";
import { refresh, state } from "../lib/state.js";
import { bits, count, list, makesDecoys } from "../lib/words.js";
import { Form } from "../parts/actions.js";
import { Points, Quiet } from "../parts/basics.js";
import { LeftAlone } from "../parts/bookmarks.js";
import { openDialog, Question } from "../parts/dialog.js";
import { Tick } from "../parts/fields.js";
import { toast } from "../parts/toast.js";
import { Checklist } from "./checklist.js";
import { askHiding, JOBS, Outcome, outcomeText, Working } from "./work.js";

function riskText(risk) {
  const [before, after] = risk ? [bits(risk.before_bits), bits(risk.after_bits)] : [];
  return before !== after && `Hiding all of these takes the risk that visitors see from ${before} to ${after}.`;
}

function Offers({ site, preview: { offer_keep_private: topics = [], offer_public_audience: visitors } }) {
  const labels = list(topics.map((topic) => state.choices.topics[topic]));
  return [
    topics.length > 0 &&
      html`<${Tick} name="keep">From now on, keep new bookmarks private when they point to: ${labels}<//>`,
    visitors &&
      !makesDecoys(site.mode) &&
      html`<${Tick} name="visitors">Count only what visitors see, so that hidden bookmarks leave the findings<//>`,
  ];
}

// The site keys that the ticked offers change.
const offered = (site, preview, { keep, visitors }) => ({
  ...(keep && { keep_private: [...site.keep_private, ...preview.offer_keep_private] }),
  ...(visitors && { audience: "public" }),
});

const setKeys = (site, keys) => Object.keys(keys).length && callSite(site, "PATCH", "", keys);

function Change({ site, job, preview, close }) {
  const [spared, setSpared] = useState(new Set());
  const [working, setWorking] = useState(null);
  const [result, setResult] = useState(null);
  const open = useRef(true);
  useLayoutEffect(() => () => (open.current = false), []);
  const urls = preview.bookmarks.map(({ url }) => url).filter((url) => !spared.has(url));

  // The work goes on in Tagveil if the dialog is closed.
  async function carryOut(now, some, keys) {
    setWorking({ job: now, total: some.length });
    try {
      const outcome = await askHiding(site, `/${now}`, { urls: some });
      await setKeys(site, keys);
      await refresh();
      setResult({ job: now, outcome, keys });
      if (!open.current) toast(`${outcomeText(now, outcome)}. ${outcome.message}`, outcome.failed ? "bad" : "good");
    } catch (error) {
      if (open.current) throw error;
      toast(error.message, "bad");
    } finally {
      setWorking(null);
    }
  }

  function undo() {
    const before = Object.fromEntries(Object.keys(result.keys).map((key) => [key, site[key]]));
    return carryOut(
      "unhide",
      result.outcome.hidden.map(({ url }) => url),
      before,
    );
  }

  const buttons = html`
    <div class="buttons">
      <button type="button" onClick=${() => close()}>Cancel</button>
      <button class="primary" disabled=${!urls.length}>Make ${count(urls.length, "bookmark")} ${JOBS[job].as}</button>
    </div>
  `;
  // The form is only put out of sight during the work, so that a failure comes back to it as it was left.
  const form = html`
    <${Form}
      class="region choosing"
      hidden=${Boolean(working)}
      buttons=${buttons}
      onSubmit=${(values) => carryOut(job, urls, offered(site, preview, values))}
    >
      ${!working && html`<${Question}>Make these ${JOBS[job].as}?<//>`}
      <div class="list-and-notes">
        <${Checklist} bookmarks=${preview.bookmarks} spared=${spared} setSpared=${setSpared} />
        <div class="notes">
          <${Offers} site=${site} preview=${preview} />
          <${Points} texts=${preview.notices} />
          <${Quiet} text=${riskText(preview.risk)} />
          <${LeftAlone} skipped=${preview.skipped} />
        </div>
      </div>
    <//>
  `;
  return [
    !result && form,
    working && html`<${Working} site=${site} ...${working} close=${close} />`,
    result && !working && html`<${Outcome} ...${result} undo=${undo} close=${close} />`,
  ];
}

const Nothing = ({ job, preview, close }) => html`
  <${Question}>Nothing to make ${JOBS[job].as}<//>
  <${Points} texts=${preview.notices} />
  <${LeftAlone} skipped=${preview.skipped} />
  <div class="buttons"><button onClick=${() => close()}>Close</button></div>
`;

function show(site, job, preview) {
  const content = preview.bookmarks.length ? Change : Nothing;
  return openDialog((close) => html`<${content} site=${site} job=${job} preview=${preview} close=${close} />`);
}

// `choice` is what the preview takes: topics, tags, urls and so on.
export const hide = async (site, choice) => show(site, "hide", await askHiding(site, "/preview", choice));
export const unhide = async (site, choice) => show(site, "unhide", await askHiding(site, "/unhide/preview", choice));
