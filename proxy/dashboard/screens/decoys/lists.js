import { hide } from "../../hiding/dialog.js";
import { callSite } from "../../lib/api.js";
import { html, useState } from "../../lib/html.js";
import { refresh } from "../../lib/state.js";
import { count, when } from "../../lib/words.js";
import { Button } from "../../parts/actions.js";
import { Card, Quiet } from "../../parts/basics.js";
import { Facts, Paged, Row, RowButton, titleOf } from "../../parts/bookmarks.js";
import { confirm } from "../../parts/dialog.js";
import { Select } from "../../parts/fields.js";
import { toast } from "../../parts/toast.js";
import { MAYBE_ON_SITE, STATES } from "./states.js";

const MAYBE_YOURS = ["changed", "adopted"];
const SOURCES = { seen: "Someone else's bookmark", feed: "From a feed", starter: "From the starter list" };

async function answer(site, job, decoys) {
  await callSite(site, "POST", `/decoys/${job}`, { decoys: decoys.map((each) => each.id) });
  // The pressed button is about to go, so the keyboard moves on to the next suggestion.
  document.activeElement.closest("li")?.nextElementSibling?.querySelector(`[id^="${job}-"]`)?.focus();
  await refresh();
}

async function remove(decoy, run) {
  const kept = MAYBE_YOURS.includes(decoy.state);
  const points = [
    `“${titleOf(decoy)}” began as a decoy. ${decoy.detail}`,
    "Whatever you have added to it is deleted with it.",
  ];
  if (kept && !(await confirm({ title: "Delete this bookmark?", points, yes: "Delete it", tone: "danger" }))) return;
  const { done, message } = await run("delete", "Deleted", { decoys: [decoy.id], kept });
  toast(done ? "Deleted." : message || "It was left alone. See why above.", done ? "good" : "bad");
}

function Decoy({ site, decoy, run }) {
  const [suggested, kept] = [decoy.state === "suggested", MAYBE_YOURS.includes(decoy.state)];
  const button = (job, label, onClick, kind) => html`
    <${RowButton} id="${job}-${decoy.id}" label=${label} bookmark=${decoy} onClick=${onClick} class=${kind} />
  `;
  const buttons = [
    !suggested && html`<span class="pill ${decoy.state}">${STATES[decoy.state]}</span>`,
    (suggested || decoy.state === "accepted") && button("reject", "Reject", () => answer(site, "reject", [decoy])),
    decoy.state === "changed" && button("keep", "Keep as mine", () => answer(site, "keep", [decoy])),
    suggested && button("accept", "Accept", () => answer(site, "accept", [decoy]), "primary"),
    kept &&
      decoy.public &&
      !site.hiding.refusal &&
      button("hide", "Make private…", () => hide(site, { urls: [decoy.url] })),
    (kept || MAYBE_ON_SITE.includes(decoy.state)) && button("delete", "Delete", () => remove(decoy, run)),
  ];
  const facts = [
    SOURCES[decoy.source],
    decoy.public ? "Public" : "Private",
    decoy.sent_at && `Sent ${when(decoy.sent_at)}`,
  ];
  return html`
    <${Row} bookmark=${decoy} facts=${facts} buttons=${buttons}>
      ${decoy.notes && html`<q dir="auto">${decoy.notes}</q>`}
      <${Facts} facts=${[suggested && decoy.url, decoy.detail]} />
    <//>
  `;
}

export function Suggestions({ site, all }) {
  const waiting = all.filter((decoy) => decoy.state === "suggested");
  if (!waiting.length) return null;
  const every = html`<${Button} onClick=${() => answer(site, "accept", waiting)}>Accept all of these<//>`;
  return html`
    <${Card} title="Waiting for your answer" aside=${every}>
      <ul class="log">
        ${waiting.map((decoy) => html`<${Decoy} key=${decoy.id} site=${site} decoy=${decoy} />`)}
      </ul>
    <//>
  `;
}

export function Changed({ site, all, run }) {
  const changed = all.filter((decoy) => decoy.state === "changed");
  if (!changed.length) return null;

  async function removeAll() {
    const points = changed.map((decoy) => `“${titleOf(decoy)}”: ${decoy.detail}`);
    const title = `Delete ${count(changed.length, "changed decoy")}, with whatever was added?`;
    if (!(await confirm({ title, points, yes: "Delete them", tone: "danger" }))) return;
    await run("delete", "Deleted", { decoys: changed.map(({ id }) => id), kept: true });
  }

  const every =
    changed.length > 1 &&
    html`
      <div class="buttons">
        <${Button} onClick=${() => answer(site, "keep", changed)}>Keep all as mine<//>
        <${Button} class="danger" onClick=${removeAll}>Delete all…<//>
      </div>
    `;
  const draw = (decoy) => html`<${Decoy} key=${decoy.id} site=${site} decoy=${decoy} run=${run} />`;
  return html`
    <${Card} title="${count(changed.length, "changed decoy")} still on the site" aside=${every}>
      <p class="quiet">
        Tagveil cannot tell whether you meant to make these your own, so a purge leaves them until you say.
      </p>
      <${Paged} items=${changed} draw=${draw} />
    <//>
  `;
}

export function Log({ site, all, run }) {
  const [wanted, setWanted] = useState("");
  const answered = all.filter((decoy) => !["suggested", "changed"].includes(decoy.state)).toReversed();
  const states = Object.entries(STATES).filter(([state]) => answered.some((decoy) => decoy.state === state));
  const matching = answered.filter((decoy) => decoy.state === wanted);
  const filter = html`
    <${Select}
      aria-label="Show"
      options=${[["", "All"], ...states]}
      value=${matching.length ? wanted : ""}
      onChange=${(event) => setWanted(event.target.value)}
    />
  `;
  const draw = (decoy) => html`<${Decoy} key=${decoy.id} site=${site} decoy=${decoy} run=${run} />`;
  return html`
    <${Card} title="Decoy log" aside=${states.length > 0 && filter}>
      <${Quiet}
        text=${!answered.length && "Every decoy will be listed here, with where it came from and what became of it."}
      />
      <${Paged} items=${matching.length ? matching : answered} draw=${draw} />
    <//>
  `;
}
