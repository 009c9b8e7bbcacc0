import { html } from "../lib/html.js";

// Tagveil's messages mark commands with backticks.
export const prose = (text) => text.split("`").map((part, place) => (place % 2 ? html`<code>${part}</code>` : part));

export const Card = ({ title, aside, children }) => html`
  <section class="card">
    ${
      title &&
      html`<div class="spread">
        <h2>${title}</h2>
        ${aside}
      </div>`
    }
    ${children}
  </section>
`;

// These two draw nothing when there is nothing to say.
export const Notice = ({ text, tone = "bad" }) => (text ? html`<p class="notice ${tone}">${prose(text)}</p>` : null);
export const Quiet = ({ text }) => (text ? html`<p class="quiet">${prose(text)}</p>` : null);

export function Points({ texts }) {
  const items = texts.filter(Boolean).map((text) => html`<li>${prose(text)}</li>`);
  return (
    items.length > 0 &&
    html`<ul class="points">
      ${items}
    </ul>`
  );
}

export const Copyable = ({ text }) => html`<code class="block" tabindex="0">${text}</code>`;

// A bookmark's address may be `javascript:`, so only web addresses become links.
export function Outward({ url, text = url }) {
  if (!/^https?:\/\//i.test(url)) return html`<bdi>${text}</bdi>`;
  return html`<a href=${url} target="_blank" rel="noreferrer" dir="auto">${text}</a>`;
}

export const Progress = ({ label, done, total }) => html`
  <p>${label}</p>
  ${total ? html`<progress aria-label=${label} value=${done} max=${total} />` : html`<progress aria-label=${label} />`}
`;
