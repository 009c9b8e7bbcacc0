// What came of a change of visibility, and what can be done about it.

import { html } from "../lib/html.js";
import { topicLabels } from "../lib/state.js";
import { count, isOrAre, list } from "../lib/words.js";
import { Button } from "../parts/actions.js";
import { Notice, Quiet } from "../parts/basics.js";
import { LeftAlone, Reasons } from "../parts/bookmarks.js";
import { Question } from "../parts/dialog.js";
import { wordsFor } from "./wording.js";
import { outcomeText, urlsOf, wentWrong } from "./work.js";

const UNGUARDED = "New saves are no longer checked for the matter that these were hidden for.";
const ALTERED = "The site changed more than the visibility of these. Check them there:";

function VisitorCheck({ visitor }) {
  if (!visitor) return null;
  const tone = visitor.still_visible.length ? "bad" : "mild";
  return html`<${Notice} text=${visitor.text} tone=${tone} /> <${Reasons} bookmarks=${visitor.still_visible} />`;
}

// Hidden bookmarks that have changed since. The user may have written something private in them meanwhile.
function PublishAnyway({ skipped, publish }) {
  const changed = skipped.filter((each) => each.changed);
  if (!changed.length) return null;
  return html`
    <p>${count(changed.length, "bookmark")} changed while hidden, and so ${isOrAre(changed.length)} still private:</p>
    <${Reasons} bookmarks=${changed} />
    <${Button} onClick=${() => publish(urlsOf(changed))}>Publish anyway<//>
  `;
}

// The children are the buttons that lead on. `undone` is called once a hide has been undone.
export function Outcome({ change: { site, result, run }, undone, children }) {
  const { job, body, outcome } = result;
  const { hide, hidden = [], unsent = [], rule_removed: removed = [] } = outcome;
  const canUndo = job === "hide" && Boolean(hide || body.matters?.length);

  async function undo() {
    await run("unhide", { urls: urlsOf(hidden), hide: hide || null, matters: body.matters });
    await undone?.();
  }

  const carryOn = () => run(job, { ...body, urls: unsent, hide }, outcome);
  const publish = (urls) => run("unhide", { urls, anyway: true }, outcome);
  return html`
    <${Question}>${outcomeText(site, job, outcome)}<//>
    <${Notice} text=${outcome.message} tone=${wentWrong(outcome) ? "bad" : "mild"} />
    <${VisitorCheck} visitor=${outcome.visitor} />
    <${Notice} text=${outcome.altered.length && ALTERED} />
    <${Reasons} bookmarks=${outcome.altered} />
    <${PublishAnyway} skipped=${outcome.skipped} publish=${publish} />
    <${LeftAlone} skipped=${outcome.skipped.filter((each) => !each.changed)} />
    <${Quiet} text=${hidden.length && wordsFor(site).afterwards} />
    <${Quiet}
      text=${removed.length && `New bookmarks are no longer kept private for: ${list(topicLabels(removed))}.`}
    />
    <${Quiet} text=${outcome.matters_ended?.length && UNGUARDED} />
    <div class="buttons">
      ${canUndo && html`<${Button} onClick=${undo}>Undo<//>`}
      ${unsent.length > 0 && html`<${Button} onClick=${carryOn}>Carry on with the other ${count(unsent.length, "bookmark")}<//>`}
      ${children}
    </div>
  `;
}
