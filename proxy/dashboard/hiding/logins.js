// What a hide needs before it can begin, or can use to go faster.

import { link } from "../lib/address.js";
import { html } from "../lib/html.js";
import { Notice } from "../parts/basics.js";
import { Input } from "../parts/fields.js";
import { TokenForm } from "../screens/sites/forms.js";

const BY_BROWSER = html`
  <p class="quiet">To log in through a browser, see <a href=${link({ view: "setup" })}>Browser set-up</a>.</p>
`;

export const NeedsLogin = ({ site, reason, done }) => html`
  <${Notice} text=${reason} />
  ${site.takes_token && html`<${TokenForm} site=${site} done=${done} />`} ${site.origins.length > 0 && BY_BROWSER}
`;

// For inside the form whose values go to `passwordIn`.
export function PasswordOffer({ text }) {
  if (!text) return null;
  return html`
    <details class="offer">
      <summary>Faster and safer with your password</summary>
      <div class="region">
        <p>${text}</p>
        <${Input} name="user" label="Login" />
        <${Input} name="password" type="password" label="Password" />
      </div>
    </details>
  `;
}

export const passwordIn = ({ user, password }) => (password ? { user, password } : undefined);
