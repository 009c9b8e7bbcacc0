// Adding a site: its address, then an API token or a browser.

import { go, link } from "../../lib/address.js";
import { callSite } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { refresh } from "../../lib/state.js";
import { command } from "../../lib/words.js";
import { Card, Copyable, Outward, Quiet } from "../../parts/basics.js";
import { Input } from "../../parts/fields.js";
import { AddressForm, TokenForm } from "./forms.js";

const SITE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$/u;

function freeName(kind, sites) {
  let [name, number] = [kind, 1];
  while (Object.hasOwn(sites, name)) name = `${kind}-${++number}`;
  return name;
}

const Welcome = () => html`
  <h1>See what your bookmarks give away</h1>
  <p>
    Bookmarks can tell a stranger about your health, your job or where you live. Tagveil helps you find those that do,
    and measures how much your tags stand out. If you ask, it makes bookmarks private, or adds decoys so that you blend
    in.
  </p>
`;

export function Add({ status: { sites } }) {
  async function save(keys, values) {
    const name = values.name.trim() || freeName(keys.kind, sites);
    const same = Object.values(sites).find((site) => site.url === keys.url);
    if (same) throw new Error(`You already have this site, as “${same.name}”.`);
    if (Object.hasOwn(sites, name)) throw new Error(`You already have a site called “${name}”. Choose another name.`);
    if (!SITE_NAME.test(name)) throw new Error("A site's name is one short word of letters, digits, “_”, “.” and “-”.");
    await callSite({ name }, "POST", "", keys);
    history.replaceState(null, "", link({ view: "add" })); // a first site would otherwise bring up its overview
    await refresh();
    go(link({ site: name, view: "added" }));
  }

  return html`
    <div class="stack narrow">
      ${Object.keys(sites).length ? html`<h1>Add a site</h1>` : html`<${Welcome} />`}
      <${Card} title="Where do you keep your bookmarks?">
        <${AddressForm} submit="Add this site" save=${save}>
          <${Input}
            name="name"
            label="A short name for it"
            hint="One word, used here and in commands."
            placeholder="Its kind, such as shaarli"
          />
        <//>
      <//>
      <p class="quiet">
        Tagveil only watches until you say otherwise. It reads no other site, and what it learns stays on this computer.
      </p>
    </div>
  `;
}

const REOPENS = "If that window is open already, close it. It opens again by itself, ready for the new site.";

const AddedByHandle = ({ site }) => html`
  <div class="stack narrow">
    <h1>Added “${site.name}”</h1>
    <p>
      It is the ${site.label} account ${site.handle}, on <${Outward} url=${site.url} />. Tagveil reads only an account
      that you can log in to.
    </p>
    <${Card} title="Give it an app password">
      <${TokenForm} site=${site} done=${() => go(link({ site: site.name }))} focused />
    <//>
  </div>
`;

export function Added({ site }) {
  if (site.handle) return html`<${AddedByHandle} site=${site} />`;
  const overview = link({ site: site.name });
  const byToken = html`
    <${Card} title="Give it an API token">
      <p class="quiet">
        The quickest way. It needs no browser set-up and no certificate, and notices saves from all your devices.
      </p>
      <${TokenForm} site=${site} done=${() => go(overview)} focused />
    <//>
  `;
  const byBrowser = html`
    <${Card} title=${site.takes_token ? "Or use a browser" : "Use a browser"}>
      <p class="quiet">Tagveil reads the site as you use it. This opens a window that is set up for that:</p>
      <${Copyable} text=${command("browser")} />
      <${Quiet} text=${site.url.startsWith("https:") && REOPENS} />
      <p>
        Log in there at <${Outward} url=${site.url} /> and carry on as usual. For your everyday browser, see
        <a href=${link({ view: "setup" })}>Browser set-up</a>.
      </p>
      <a class=${site.takes_token ? "button" : "button primary"} href=${overview}>Go to ${site.name}</a>
    <//>
  `;
  return html`
    <div class="stack narrow">
      <h1>Added “${site.name}”</h1>
      <p>
        It is a ${site.label} site, at <${Outward} url=${site.url} />. Now Tagveil needs a way to read your bookmarks.
      </p>
      <${Quiet} text=${site.refusal} />
      ${site.takes_token && byToken} ${site.origins.length > 0 && byBrowser}
    </div>
  `;
}
