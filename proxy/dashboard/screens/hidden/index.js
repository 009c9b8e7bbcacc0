// What Tagveil has made private: the saves that wait for an answer, each hide with its undo, and the journal.

import { BulkChoice } from "../../hiding/bulk.js";
import { unhide } from "../../hiding/dialog.js";
import { wordsFor } from "../../hiding/wording.js";
import { askHiding } from "../../hiding/work.js";
import { siteLink } from "../../lib/address.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { topicLabels } from "../../lib/state.js";
import { command, count, list, when } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Card, Copyable, Notice, Quiet } from "../../parts/basics.js";
import { Paged } from "../../parts/bookmarks.js";
import { Journal } from "./journal.js";
import { News } from "./news.js";

function ruleText({ keep_private: topics, guarded_matters: matters, only_public: tags, unchecked }) {
  const cases = [
    topics.length > 0 && `point to ${list(topicLabels(topics)).toLowerCase()}`,
    matters > 0 && "are close to a matter that you have hidden",
    tags?.length > 0 && `have none of the tags ${list(tags)}`,
  ].filter(Boolean);
  const verb = unchecked ? "should be" : "are";
  if (tags?.length === 0) return `All new bookmarks ${verb} kept private.`;
  if (!cases.length) return "New bookmarks are left as you save them.";
  return `New bookmarks ${verb} kept private when they ${cases.join(", or ")}.`;
}

const Backup = ({ site }) => html`
  <p>To back up the vault, run this and keep the file somewhere safe:</p>
  <${Copyable} text=${command(`decoys export ${site.name} vault-backup.json`)} />
`;

function Summary({ site }) {
  const { hidden, refusal, takes_down: takesDown } = site.hiding;
  const { noun, meaning } = wordsFor(site);
  return html`
    <${Card}>
      <h2 class="verdict">${hidden ? count(hidden, noun) : `No ${noun}s`} hidden</h2>
      <${Quiet} text=${refusal ?? meaning} />
      ${!refusal && !takesDown && html`<p>${ruleText(site)} <a href=${siteLink(site, "protection")}>Change</a></p>`}
      ${takesDown && hidden > 0 && html`<${Backup} site=${site} />`}
      <${Notice} text=${site.unchecked?.text} />
    <//>
  `;
}

function Hides({ site }) {
  const { data: hides, error } = useLoad(() => askHiding(site, "/hides"), [site.revision]);
  if (!hides?.length) return html`<${Notice} text=${error} />`;
  const row = ({ hide, at, hidden, keep_private: topics }) => html`
    <li key=${hide}>
      <div>
        <b>${count(hidden, wordsFor(site).noun)}</b>
        <small>${when(at)}${topics.length > 0 && `, with a rule for ${list(topicLabels(topics))}`}</small>
      </div>
      <div class="buttons">
        <${Button}
          aria-label="Undo the hide of ${count(hidden, wordsFor(site).noun)}"
          onClick=${() => unhide(site, { hide })}
          >Undo…<//
        >
      </div>
    </li>
  `;
  return html`<${Card} title="Your hides"><${Paged} items=${hides} draw=${row} size=${5} kind="log compact" /><//>`;
}

export function Hidden({ site }) {
  const inBulk = html`
    <${Card} title="Make public again">
      <${BulkChoice} act=${(choice) => unhide(site, choice)} submit="See what would be public…" />
    <//>
  `;
  return html`
    <${News} site=${site} />
    <${Summary} site=${site} />
    <div class=${site.hiding.hidden ? "columns wide" : "stack"}>
      <div class="stack"><${Hides} site=${site} /> <${Journal} site=${site} /></div>
      ${site.hiding.hidden > 0 && inBulk}
    </div>
  `;
}
