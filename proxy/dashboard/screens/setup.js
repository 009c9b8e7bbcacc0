// Sending a browser through Tagveil.

import { call } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { command, list } from "../lib/words.js";
import { Button } from "../parts/actions.js";
import { Card, Copyable, Notice } from "../parts/basics.js";

function Certificates({ authorities }) {
  if (!authorities.length) return html`<p>None is needed, since none of your sites uses HTTPS.</p>`;
  return html`
    <p>
      They let Tagveil read your HTTPS sites, and are valid for those alone. Import each file as a trusted authority: at
      <code>chrome://certificate-manager</code> in Chromium, or under Settings, Certificates in Firefox. Each HTTPS site
      has its own, so keep those that you have imported.
    </p>
    ${authorities.map(({ file, hosts }) => html`<small>For ${list(hosts)}:</small> <${Copyable} text=${file} />`)}
  `;
}

function PairingCode() {
  const [made, setMade] = useState(null);
  const shown =
    made &&
    html`
      <${Copyable} text=${made.code} />
      <p class="quiet">Type it into the extension's popup. It works once, within five minutes.</p>
    `;
  return html`
    <${Button} onClick=${async () => setMade(await call("POST", "/codes"))}>Show a pairing code<//>
    <div class="region" role="status">${shown}</div>
  `;
}

const EverydayBrowser = ({ routes }) => html`
  <h3>1. Trust Tagveil's certificates</h3>
  <${Certificates} authorities=${routes.authorities} />
  <h3>2. Send your sites through Tagveil</h3>
  <p>
    The extension does this, and shows your risk on the toolbar. This command writes it to a folder and says how to load
    it (add <code>--firefox</code> for Firefox):
  </p>
  <${Copyable} text=${command("extension ~/tagveil-extension")} />
  <${PairingCode} />
  <p>
    To do without the extension, <code>${command("pac")}</code> prints an address for your browser's automatic proxy
    setting.
  </p>
`;

function OwnBrowser({ routes }) {
  const { origins, unroutable } = routes;
  const text = `Neither the extension nor a PAC file can route ${list(unroutable)}, because browsers always go straight to an address on this computer. Use the separate window above, or an API token.`;
  const isOfUse = !unroutable.length || unroutable.length < origins.length;
  return html`
    <${Notice} text=${unroutable.length && text} tone="mild" />
    ${isOfUse && html`<${EverydayBrowser} routes=${routes} />`}
  `;
}

export function Setup({ status }) {
  const sites = Object.values(status.sites);
  const { data: routes, error } = useLoad(
    () => call("GET", "/routes"),
    sites.map((site) => [site.url, site.mode]),
  );
  return html`
    <div class="stack narrow">
      <h1>Browser set-up</h1>
      <p>
        A site with an API token needs none of this. Through a browser, Tagveil needs no API token, and can catch a
        sensitive bookmark before it is published.
      </p>
      <${Card} title="The easy way">
        <p>
          This opens a separate window with everything ready. Use your bookmarking sites there. Your everyday browser
          stays as it is.
        </p>
        <${Copyable} text=${command("browser")} />
      <//>
      <${Card} title="Or use your everyday browser">
        <${Notice} text=${error} />
        ${routes && html`<${OwnBrowser} routes=${routes} />`}
      <//>
      <${Card} title="Keep it running">
        <p>
          While Tagveil is stopped, a browser that uses it cannot reach your sites. On Linux, this starts it whenever
          you log in:
        </p>
        <${Copyable} text=${command("service install")} />
      <//>
    </div>
  `;
}
