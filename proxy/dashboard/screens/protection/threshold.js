import { call } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { refresh, state } from "../../lib/state.js";
import { percent } from "../../lib/words.js";
import { Form } from "../../parts/actions.js";
import { Card } from "../../parts/basics.js";
import { Input } from "../../parts/fields.js";
import { toast } from "../../parts/toast.js";

async function save({ bits }) {
  await call("PATCH", "/risk", { threshold_bits: Number(bits) });
  toast("The threshold is saved.");
  await refresh();
}

export function Threshold({ threshold }) {
  const usual = state.choices.default_threshold;
  return html`
    <${Card} title="Warnings">
      <${Form} class="inline" onSubmit=${save} submit="Save" tone="">
        <${Input}
          name="bits"
          type="number"
          label="Warn me above (bits)"
          min="0"
          step="any"
          defaultValue=${threshold}
          required
        />
      <//>
      <p class="quiet">
        For all your sites. At the usual ${usual.bits}, ${percent(usual.share_warned)} of reference users would be
        warned.
      </p>
    <//>
  `;
}
