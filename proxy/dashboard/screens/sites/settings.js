// A site's address and API token, the watch-words, and removing the site.

import { go, link } from "../../lib/address.js";
import { call, callSite } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { refresh } from "../../lib/state.js";
import { count, splitAtCommas } from "../../lib/words.js";
import { Button, Form } from "../../parts/actions.js";
import { Card, Notice, Points } from "../../parts/basics.js";
import { confirm, openDialog, Question } from "../../parts/dialog.js";
import { Input, Tick } from "../../parts/fields.js";
import { toast } from "../../parts/toast.js";
import { maybeOnSite } from "../decoys/states.js";
import { AddressForm, TokenForm } from "./forms.js";

async function saved(request) {
  await request;
  toast("Saved.");
  await refresh();
}

function Address({ site }) {
  async function move(keys) {
    const elsewhere = keys.url !== site.url || keys.kind !== site.kind;
    const decoys = maybeOnSite(site);
    const points = [
      `Tagveil will watch ${keys.url} instead, and read your bookmarks afresh there.`,
      site.has_token && "An API token goes only to the address that it was given for, so give it again afterwards.",
      decoys > 0 && `If that is another account, first purge the ${count(decoys, "decoy")} at the old address.`,
    ];
    if (elsewhere && !(await confirm({ title: "Change the address?", points, yes: "Change it" }))) return;
    await saved(callSite(site, "PATCH", "", keys));
  }

  return html`
    <${Card} title="Address">
      <${AddressForm} key=${site.url} present=${site} submit="Check and save" save=${move} />
    <//>
  `;
}

function Token({ site }) {
  async function forget() {
    await callSite(site, "DELETE", "/token");
    await refresh();
  }

  const held = html`
    Tagveil has one for this site. A new one replaces it.
    <${Button} class="link" onClick=${forget}>Forget the API token<//>
  `;
  return html`
    <${Card} title=${site.handle ? "App password" : "API token"}>
      <p class="quiet">
        ${site.has_token ? held : "With one, Tagveil needs no browser, and notices saves from all your devices."}
      </p>
      <${TokenForm} site=${site} />
    <//>
  `;
}

function Polling({ site }) {
  const save = ({ minutes }) => saved(callSite(site, "PATCH", "", { poll_minutes: Number(minutes) }));
  return html`
    <${Card} title="Checking for changes">
      <${Form} onSubmit=${save} submit="Save" tone="">
        <${Input}
          name="minutes"
          type="number"
          label="Minutes between checks"
          hint="Only with an API token."
          min="0"
          step="any"
          defaultValue=${site.poll_minutes}
          required
        />
      <//>
    <//>
  `;
}

function WatchWords() {
  const { data, error } = useLoad(() => call("GET", "/findings"), []);
  const save = ({ words }) => saved(call("PATCH", "/findings", { words: splitAtCommas(words) }));
  const form =
    data &&
    html`
      <${Form} onSubmit=${save} submit="Save" tone="">
        <${Input}
          name="words"
          label="Your words, with commas between"
          hint="For all your sites. A bookmark that has one becomes a finding."
          placeholder="a town, an employer, a diagnosis"
          defaultValue=${data.words.join(", ")}
        />
      <//>
    `;
  return html`<${Card} title="Watch-words"><${Notice} text=${error} /> ${form}<//>`;
}

// The box must be ticked, since a double click on the dialog before could land on this one's button.
function mayEraseVault(site, { posts, folder }) {
  const points = [
    `What Tagveil took down from ${site.label} is only in its vault, ${folder}.`,
    "To keep it, cancel and go to Hidden. There you can put it back, or back the vault up.",
  ];
  return openDialog((close) => {
    const buttons = html`
      <div class="buttons">
        <button type="button" onClick=${() => close(false)}>Cancel</button>
        <button class="danger">Erase for good</button>
      </div>
    `;
    return html`
      <${Form} onSubmit=${() => close(true)} buttons=${buttons}>
        <${Question}>Erase the only copy of ${count(posts, "post")}?<//>
        <${Points} texts=${points} />
        <${Tick} name="agreed" required>I understand that nothing in it can be put back afterwards<//>
      <//>
    `;
  });
}

function Removal({ site }) {
  async function remove() {
    const [decoys, { hidden }] = [maybeOnSite(site), site.hiding];
    const points = [
      "This erases its settings, its API token and all that Tagveil has stored about it. The site itself is not touched.",
      decoys > 0 && `${count(decoys, "decoy")} would stay on the site for good. Purge them first, under Decoys.`,
      hidden > 0 &&
        !site.hiding.takes_down &&
        `${count(hidden, "hidden bookmark")} will stay private, and Tagveil could no longer undo that.`,
    ];
    const yes = decoys ? "Remove and leave the decoys" : "Remove";
    if (!(await confirm({ title: `Remove “${site.name}”?`, points, yes, tone: "danger" }))) return;
    const vault = await callSite(site, "GET", "/vault");
    if (vault.posts && !(await mayEraseVault(site, vault))) return;
    await callSite(site, "POST", `/forget?remove=true&strand_decoys=${decoys > 0}&erase_vault=${vault.posts}`);
    toast(`Removed “${site.name}”.`);
    go(link({}));
    await refresh();
  }

  return html`
    <${Card} title="Remove this site">
      <p class="quiet">Tagveil forgets it. Your bookmarks stay as they are.</p>
      <${Button} class="danger" onClick=${remove}>Remove…<//>
    <//>
  `;
}

export const Settings = ({ site }) => html`
  <div class="columns even">
    <div class="stack">
      <${Address} site=${site} />
      ${site.takes_token && html`<${Token} site=${site} />`}
    </div>
    <div class="stack">
      <${WatchWords} />
      ${site.takes_token && html`<${Polling} site=${site} />`}
      <${Removal} site=${site} />
    </div>
  </div>
`;
