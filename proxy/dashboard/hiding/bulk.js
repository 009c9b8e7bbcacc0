// Choosing many bookmarks at once, to hide or to make public again.

import { html, useState } from "../lib/html.js";
import { splitAtCommas } from "../lib/words.js";
import { Form } from "../parts/actions.js";
import { Field, Input, Select } from "../parts/fields.js";

const one = (text) => [text.trim()];

// By the key of the choice: its label, and what is typed for it, if anything.
const WAYS = {
  all: { label: "All of them", value: true },
  tags: { label: "Those with a tag", asks: "Tags, with commas between", read: splitAtCommas },
  hosts: { label: "Those on a host", asks: "Hosts, with commas between", read: splitAtCommas, example: "reddit.com" },
  searches: { label: "Those that match a search", asks: "Words in the title, address or tags", read: one },
  topics: { label: "Every finding", value: ["all"] },
  urls: { label: "One address", asks: "Address", read: one },
};

// `act` is given the choice. It shows the bookmarks before anything changes.
export function BulkChoice({ act, submit }) {
  const [key, setKey] = useState("all");
  const way = WAYS[key];
  const choose = (values) =>
    act({
      [key]: way.value ?? way.read(values.wanted),
      after: values.after.trim() || null,
      before: values.before.trim() || null,
      except_tags: splitAtCommas(values.except_tags),
      except_hosts: splitAtCommas(values.except_hosts),
    });
  const options = Object.entries(WAYS).map(([each, { label }]) => [each, label]);
  return html`
    <${Form} onSubmit=${choose} submit=${submit} tone="">
      <${Field} label="Which bookmarks">
        <${Select} options=${options} value=${key} onChange=${(event) => setKey(event.target.value)} />
      <//>
      ${way.asks && html`<${Input} key=${key} name="wanted" label=${way.asks} placeholder=${way.example} required />`}
      <div class="pair">
        <${Input} name="after" label="Saved from" placeholder="Any time" />
        <${Input} name="before" label="Saved before" placeholder="Any time" />
      </div>
      <small>A year, a month or a day: 2019, 2019-06 or 2019-06-30.</small>
      <${Input} name="except_tags" label="Except these tags" placeholder="With commas between" />
      <${Input} name="except_hosts" label="Except these hosts" placeholder="With commas between" />
    <//>
  `;
}
