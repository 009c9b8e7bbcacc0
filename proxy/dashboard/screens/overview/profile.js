// The three profiles in one chart. Each category opens to show its tags.

import { call, callSite, query } from "../../lib/api.js";
import { html, useState } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { refresh, state } from "../../lib/state.js";
import { bits, count, figure, percent } from "../../lib/words.js";
import { Button, Form } from "../../parts/actions.js";
import { Card, Notice, Quiet } from "../../parts/basics.js";
import { Legend } from "../../parts/chart.js";
import { openDialog, Question } from "../../parts/dialog.js";
import { Field, Select } from "../../parts/fields.js";
import { toast } from "../../parts/toast.js";

const NONE = ""; // the name of the group of tags with no category

function seriesOf(site) {
  return [
    ["actual", "Your real tags", site.profile],
    site.decoy_tags > 0 && ["apparent", "What others see, with decoys", site.apparent_profile],
    ["crowd", "The crowd", site.population],
  ].filter(Boolean);
}

function Correction({ entry: { tag, corrected }, category, close }) {
  const options = [...state.choices.categories.map((each) => [each, each]), [NONE, "No category (not counted)"]];
  const buttons = html`
    <div class="buttons">
      ${corrected && html`<button type="button" onClick=${() => close({ reset: [tag] })}>Undo my correction</button>`}
      <button type="button" onClick=${() => close()}>Cancel</button>
      <button class="primary">Save</button>
    </div>
  `;
  return html`
    <${Question}>Correct “<bdi>${tag}</bdi>”<//>
    <${Form} buttons=${buttons} onSubmit=${({ chosen }) => close({ categories: { [tag]: chosen || null } })}>
      <${Field}
        label="Category"
        hint="This changes how Tagveil counts the tag, on all your sites. Your bookmarks stay as they are."
      >
        <${Select} name="chosen" options=${options} value=${category} />
      <//>
    <//>
  `;
}

function Tags({ category, group, reload }) {
  if (!group) return html`<p class="quiet">None of your tags is about this.</p>`;

  async function correct(entry) {
    const body = await openDialog(
      (close) => html`<${Correction} entry=${entry} category=${category} close=${close} />`,
    );
    if (!body) return;
    const [[tag, now]] = Object.entries(await call("POST", "/corrections", body));
    toast(`“${tag}” now counts as ${now ?? "no category"}.`);
    await Promise.all([refresh(), reload()]);
  }

  const uses = ({ real, decoy, corrected }) => [real, decoy && count(decoy, "decoy"), corrected && "corrected"];
  const chip = (entry) => html`
    <${Button} key=${entry.tag} class=${entry.real ? "chip" : "chip decoy"} onClick=${() => correct(entry)}>
      <bdi>${entry.tag}</bdi> <small>${uses(entry).filter(Boolean).join(" · ")}</small>
    <//>
  `;
  const more = group.total - group.tags.length;
  return html`
    <div class="chips">
      ${group.tags.map(chip)} <${Quiet} text=${more && `${figure(more)} more: search to find them.`} />
    </div>
  `;
}

function Category({ site, category, group, searching, reload }) {
  const series = seriesOf(site);
  const widest = Math.max(...series.flatMap(([, , shares]) => Object.values(shares)));
  const bar = ([kind, label, shares]) => html`
    <span class="bar" role="img" aria-label="${label}: ${percent(shares[category])}">
      <i class=${kind} style=${{ width: `calc((100% - 3em) * ${shares[category] / widest})` }}></i>
      <small>${percent(shares[category])}</small>
    </span>
  `;
  const term = site.collecting ? 0 : site.risk_terms[category];
  const adds = Math.abs(term) >= 0.005 && `${term > 0 ? "+" : "−"}${bits(Math.abs(term))}`;
  return html`
    <details class="category" open=${searching}>
      <summary id="category-${category}">
        <span>${category || "No category"}</span>
        <span class="bars">
          ${category ? series.map(bar) : html`<small>${count(group.total, "different tag")}, not counted</small>`}
        </span>
        <small class="adds" title="What this category adds to your risk">${adds}</small>
      </summary>
      <${Tags} category=${category} group=${group} reload=${reload} />
    </details>
  `;
}

export function Profile({ site }) {
  const [search, setSearch] = useState("");
  const ask = () => callSite(site, "GET", `/tags${query({ search })}`);
  const {
    data: groups,
    error,
    reload,
  } = useLoad(ask, [search, site.profile, site.revision, site.audience], { wait: 100 });
  const searching = search.trim() !== "";
  const order = state.choices.categories.toSorted(
    (one, other) => site.profile[other] - site.profile[one] || site.population[other] - site.population[one],
  );
  const shown = groups ? [...order, NONE].filter((category) => groups[category] || (category && !searching)) : [];
  const row = (category) => html`
    <${Category}
      key=${category}
      site=${site}
      category=${category}
      group=${groups[category]}
      searching=${searching}
      reload=${reload}
    />
  `;
  const finder = html`
    <input
      type="search"
      placeholder="Find a tag"
      aria-label="Find a tag"
      onInput=${(event) => setSearch(event.target.value)}
    />
  `;
  return html`
    <${Card} title="What your tags are about" aside=${finder}>
      <p class="quiet">
        Open a category to see its tags, and choose a tag to correct its category. The categories' bits add up to your
        risk.
      </p>
      <${Legend} entries=${seriesOf(site)} />
      <${Notice} text=${error} />
      <div>${shown.map(row)} <${Quiet} text=${groups && !shown.length && "No tag has that in it."} /></div>
    <//>
  `;
}
