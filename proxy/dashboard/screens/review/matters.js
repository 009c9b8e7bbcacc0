// Naming a matter, and those that have been named.

import { go, siteLink } from "../../lib/address.js";
import { call } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { refresh } from "../../lib/state.js";
import { count, figure } from "../../lib/words.js";
import { Button, Form } from "../../parts/actions.js";
import { Card } from "../../parts/basics.js";
import { confirm } from "../../parts/dialog.js";
import { Input } from "../../parts/fields.js";
import { dropDrafts } from "./drafts.js";

// The review of the most personal bookmarks, which needs no words.
const NO_MATTER = { id: 0 };

export const labelOf = (matter) => matter.words || "Your most personal bookmarks";

export const reviewLink = (site, matter, step) =>
  siteLink(site, "review", { matter: matter.id, ...(step && { step }) });
export const nameOf = (matter) => (matter.words ? html`“<bdi>${matter.words}</bdi>”` : "your most personal bookmarks");

export function MatterForm({ site, focused }) {
  const start = async ({ words }) => go(reviewLink(site, await call("POST", "/matters", { words })));
  return html`
    <${Form} class="ask" onSubmit=${start} submit="Find its bookmarks">
      <${Input}
        name="words"
        label="What do you want to keep private?"
        placeholder="Such as: my diabetes"
        maxlength="200"
        dir="auto"
        focused=${focused}
        required
      />
    <//>
    <p class="quiet">
      One thing at a time, in your own words and language: “that I am looking for a new job”, “where I live: Leeds”. The
      words are never sent to your site. Nothing in mind?
      <a href=${reviewLink(site, NO_MATTER)}>Go through your most personal bookmarks</a>.
    </p>
  `;
}

function standing(site, { looked = 0, about = 0, exposed = 0, hidden = false } = {}) {
  if (!looked) return { text: "Not reviewed on this site yet.", label: "Review" };
  const text = `You looked at ${count(looked, "bookmark")} and ticked ${figure(about)}.`;
  if (exposed && !site.hiding.refusal)
    return { text, warning: `${figure(exposed)} still public.`, label: "Hide…", step: "margin" };
  if (exposed) return { text, warning: `${figure(exposed)} still public.`, label: "See them", step: "margin" };
  return hidden ? { text: `${text} Hidden.`, label: "Open", step: "done" } : { text, label: "Carry on" };
}

function Matter({ site, matter, reload }) {
  const { text, warning, label, step } = standing(site, matter.sites[site.name]);

  async function remove() {
    const points = [
      "Its words and your ticks are erased, for all your sites.",
      "What has been hidden stays private. New saves are no longer checked for it.",
    ];
    if (!(await confirm({ title: html`Remove ${nameOf(matter)}?`, points, yes: "Remove", tone: "danger" }))) return;
    await call("DELETE", `/matters/${matter.id}`);
    dropDrafts(matter.id);
    await Promise.all([reload(), refresh()]);
  }

  return html`
    <li>
      <div>
        <a href=${reviewLink(site, matter)} dir="auto">${labelOf(matter)}</a>
        <small>${text} <b class="bad">${warning}</b></small>
      </div>
      <div class="buttons">
        ${matter.id !== NO_MATTER.id && html`<${Button} aria-label="Remove ${matter.words}" onClick=${remove}>Remove…<//>`}
        <a class=${warning ? "button primary" : "button"} href=${reviewLink(site, matter, step)}>${label}</a>
      </div>
    </li>
  `;
}

export function Matters({ site, matters: all, reload }) {
  const matters = all.filter((matter) => matter.id !== NO_MATTER.id || matter.sites[site.name]);
  const row = (matter) => html`<${Matter} key=${matter.id} site=${site} matter=${matter} reload=${reload} />`;
  return html`
    <${Card}>
      <h2 class="verdict">Protect a private matter</h2>
      <p>
        A reader needs only one clue, and you know the clues better than any program. Tagveil shows you the likeliest
        bookmarks, ten at a time, and learns from your ticks. Nothing is hidden until you say so.
      </p>
      <${MatterForm} site=${site} focused />
    <//>
    ${
      matters.length > 0 &&
      html`<${Card} title="Your matters"
        ><ul class="log">
          ${matters.map(row)}
        </ul><//
      >`
    }
  `;
}
