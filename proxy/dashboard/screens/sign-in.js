import { signIn } from "../lib/api.js";
import { html } from "../lib/html.js";
import { refresh } from "../lib/state.js";
import { command } from "../lib/words.js";
import { Form } from "../parts/actions.js";
import { Card, Copyable } from "../parts/basics.js";
import { Input } from "../parts/fields.js";

async function enter({ code }) {
  await signIn(code);
  await refresh();
}

export const SignIn = () => html`
  <div class="stack narrow">
    <h1>Open the dashboard</h1>
    <${Card}>
      <p>
        Your bookmarks are private, so the dashboard opens only from a fresh link. Each link works once, and you need a
        new one after Tagveil restarts. To get one, run this in a terminal:
      </p>
      <${Copyable} text=${command("dashboard")} />
      <${Form} onSubmit=${enter} submit="Open">
        <${Input}
          name="code"
          label="Or type a code"
          hint=${`\`${command("pair")}\` prints one.`}
          placeholder="8081-K7QM-2XPD"
          required
        />
      <//>
    <//>
  </div>
`;
