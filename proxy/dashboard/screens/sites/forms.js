// A site's address and its API token. Adding a site and changing one use the same forms.

import { call, callSite } from "../../lib/api.js";
import { html, useState } from "../../lib/html.js";
import { refresh, state } from "../../lib/state.js";
import { list } from "../../lib/words.js";
import { Form } from "../../parts/actions.js";
import { Notice } from "../../parts/basics.js";
import { confirm } from "../../parts/dialog.js";
import { Field, Input, Select, Tick } from "../../parts/fields.js";
import { toast } from "../../parts/toast.js";

// The check takes a web server's login in the address, where a password's "#" or "/" must be escaped.
function withFrontLogin({ url, front_user: user, front_password: password }) {
  if (!password) return url;
  const [, scheme = "https://", rest] = /^(\w+:\/\/)?(.*)$/.exec(url.trim());
  return `${scheme}${encodeURIComponent(user)}:${encodeURIComponent(password)}@${rest}`;
}

// `save` is given the site keys once the address has been checked, and then the form's other values.
// `present` is the site, when one is being changed. The children are further options.
export function AddressForm({ present, submit, save, children }) {
  const kinds = Object.entries(state.choices.kinds).map(([value, { label }]) => [value, label]);
  const [kind, setKind] = useState(present?.kind ?? "");
  const [unchecked, setUnchecked] = useState(false);

  async function check(values, form) {
    const ca_file = values.ca_file.trim() || null;
    const handle = values.handle?.trim() || null;
    const asked = { url: withFrontLogin(values), kind: kind || null, handle, ca_file, check: !unchecked };
    const found = await call("POST", "/probe", asked).catch((error) => {
      if (error.message.includes("needs your handle")) setKind("bluesky");
      form.querySelector("details").open ||= /\bkind\b|\bCA\b|your handle|Basic authentication/.test(error.message); // the way out is in there
      throw error;
    });
    const points = [found.warning, `If ${found.url} is not the site's front page, nothing will be watched.`];
    if (found.warning && !(await confirm({ title: "Go ahead unchecked?", points, yes: "Go ahead" }))) return;
    await save({ kind: found.kind, url: found.url, handle: found.handle ?? null, ca_file }, values);
    if (found.note) toast(found.note);
  }

  const hint = `Any page of it will do. Tagveil knows ${list(kinds.map(([, label]) => label))}. For Bluesky, give your @handle.`;
  const ownServer = html`
    <${Input}
      name="handle"
      label="Your handle"
      hint="Only if you gave your server's address above."
      placeholder="alice.example.org"
      defaultValue=${present?.handle}
    />
  `;
  return html`
    <${Form} onSubmit=${check} submit=${submit}>
      <${Input}
        name="url"
        label="Its address"
        hint=${hint}
        inputmode="url"
        placeholder="https://links.example.org"
        defaultValue=${present?.url}
        focused=${!present}
        required
      />
      <details>
        <summary>More options</summary>
        <div class="region">
          <${Field} label="Kind of site">
            <${Select}
              options=${[["", "Find it for me"], ...kinds]}
              value=${kind}
              required=${unchecked}
              onChange=${(event) => setKind(event.target.value)}
            />
          <//>
          ${kind === "bluesky" && ownServer} ${children}
          <${Input}
            name="ca_file"
            label="Its CA's file"
            hint="Only for a home server with a certificate of its own."
            placeholder="/path/to/home-ca.pem"
            defaultValue=${present?.ca_file}
          />
          <div class="pair">
            <${Input} name="front_user" label="Web server's login" />
            <${Input} name="front_password" type="password" label="Its password" />
          </div>
          <small>Only if your browser asks for these before it shows the site (Basic authentication).</small>
          <${Tick} checked=${unchecked} onChange=${setUnchecked}>
            Skip the check, and take my word for the address and kind
          <//>
        </div>
      </details>
    <//>
  `;
}

const ON_THIS_COMPUTER = /^(localhost|127\.[\d.]+|\[::1\])$/;
const PLAIN_HTTP = "This site uses plain HTTP, so others on the network can read what passes between it and Tagveil.";

export function TokenForm({ site, focused, done }) {
  const exposed = site.url.startsWith("http:") && !ON_THIS_COMPUTER.test(new URL(site.url).hostname);

  async function give({ token }, form) {
    const { message } = await callSite(site, "PUT", "/token", { token: token.trim() });
    form.reset();
    toast(site.mode === "off" ? message : `Connected. ${message}`);
    await refresh();
    await done?.();
  }

  return html`
    <${Form} onSubmit=${give} submit="Connect">
      <${Input}
        id="token"
        name="token"
        type="password"
        label=${site.handle ? `App password for ${site.handle}` : "API token or secret"}
        hint=${site.token_help}
        focused=${focused}
        required
      />
      <${Notice} text=${exposed && PLAIN_HTTP} tone="mild" />
    <//>
  `;
}
