// Calling a bookmark, a word or a topic not sensitive, and taking that back.

import { callSite } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { refresh, state } from "../../lib/state.js";
import { figure } from "../../lib/words.js";
import { Button, Form } from "../../parts/actions.js";
import { Paged, titleOf } from "../../parts/bookmarks.js";
import { openDialog, Question } from "../../parts/dialog.js";
import { Choice } from "../../parts/fields.js";
import { toast } from "../../parts/toast.js";

function Scope({ finding, bookmark, close }) {
  const scopes = {
    urls: [bookmark.url, "This bookmark", titleOf(bookmark)],
    words: [bookmark.word, `The word “${bookmark.word}”`, "It no longer counts in any bookmark."],
    topics: [finding.topic, `The whole topic: ${finding.label}`, "It is no longer reported for this site."],
  };
  const choice = ([key, [value, label, hint]]) =>
    value && html`<${Choice} name="key" value=${key} label=${label} hint=${hint} defaultChecked=${key === "urls"} />`;
  const buttons = html`
    <div class="buttons">
      <button type="button" onClick=${() => close()}>Cancel</button>
      <button class="primary">Not sensitive</button>
    </div>
  `;
  return html`
    <${Question}>What is not sensitive?<//>
    <${Form} buttons=${buttons} onSubmit=${({ key }) => close({ [key]: [scopes[key][0]] })}>
      <fieldset class="region" aria-labelledby="question">${Object.entries(scopes).map(choice)}</fieldset>
    <//>
  `;
}

async function restore(site, scope) {
  await callSite(site, "POST", "/findings/restore", scope);
  await refresh();
  toast("It counts again.");
}

export async function dismiss(site, finding, bookmark) {
  const scope = await openDialog((close) => html`<${Scope} finding=${finding} bookmark=${bookmark} close=${close} />`);
  if (!scope) return;
  await callSite(site, "POST", "/findings/dismiss", scope);
  await refresh();
  toast("Marked as not sensitive.", "good", html`<${Button} onClick=${() => restore(site, scope)}>Undo<//>`);
}

export function Dismissed({ site, dismissed: { topics, words, urls } }) {
  const items = [
    ...topics.map((topic) => [`The topic ${state.choices.topics[topic]}`, { topics: [topic] }]),
    ...words.map((word) => [`The word “${word}”`, { words: [word] }]),
    ...urls.map((url) => [url, { urls: [url] }]),
  ];
  if (!items.length) return null;
  const row = ([text, scope]) => html`
    <li key=${text}>
      <div><bdi>${text}</bdi></div>
      <div class="buttons"><${Button} aria-label="Undo: ${text}" onClick=${() => restore(site, scope)}>Undo<//></div>
    </li>
  `;
  return html`
    <details>
      <summary>Marked as not sensitive (${figure(items.length)})</summary>
      <${Paged} items=${items} draw=${row} />
    </details>
  `;
}
