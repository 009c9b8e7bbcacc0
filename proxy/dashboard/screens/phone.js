// Pairing a phone with the published dashboard.

import { call } from "../lib/api.js";
import { html, useLayoutEffect, useState } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { command } from "../lib/words.js";
import { Button } from "../parts/actions.js";
import { Card, Copyable, Notice } from "../parts/basics.js";

function QrCode({ squares }) {
  const dark = squares.flatMap((row, y) => row.map((on, x) => (on ? `M${x} ${y}h1v1h-1z` : ""))).join("");
  const size = squares.length;
  return html`
    <svg role="img" aria-label="QR code" width="240" height="240" viewBox="0 0 ${size} ${size}">
      <path d="M0 0h${size}v${size}H0z" fill="white" />
      <path d=${dark} fill="black" shape-rendering="crispEdges" />
    </svg>
  `;
}

function Pairing({ url }) {
  const [invitation, setInvitation] = useState(null);
  useLayoutEffect(() => {
    const timer = invitation && setTimeout(() => setInvitation(null), invitation.seconds * 1000);
    return () => clearTimeout(timer);
  }, [invitation]);
  const shown =
    invitation &&
    html`
      <${QrCode} squares=${invitation.squares} />
      <p>Point the phone's camera at it, or open this link there. It works once, within five minutes.</p>
      <${Copyable} text=${invitation.link} />
    `;
  return html`
    <p>The dashboard is published at <bdi>${url}</bdi>. A paired phone can do there all that you can do here.</p>
    <${Button} onClick=${async () => setInvitation(await call("POST", "/phone"))}>Show a QR code<//>
    <div class="region" role="status">${shown}</div>
    <p class="quiet">If you lose it, <code>${command("pair --revoke")}</code> unpairs every phone and extension.</p>
  `;
}

const Unpublished = () => html`
  <p>
    The dashboard can be reached only from the machine that Tagveil runs on. To reach it from a phone, give it an HTTPS
    address of its own in <code>config.toml</code>:
  </p>
  <${Copyable} text=${'url = "https://tagveil.example.org"'} />
  <p>That line goes under <code>[dashboard]</code>. This then prints what to add to your web server:</p>
  <${Copyable} text=${command("dashboard --for nginx")} />
`;

export function Phone() {
  const { data, error } = useLoad(() => call("GET", "/phone"), []);
  return html`
    <div class="stack narrow">
      <h1>Pair a phone</h1>
      <${Card}>
        <${Notice} text=${error} />
        ${data && (data.url ? html`<${Pairing} url=${data.url} />` : html`<${Unpublished} />`)}
      <//>
    </div>
  `;
}
