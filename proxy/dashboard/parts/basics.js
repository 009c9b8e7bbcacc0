import { leadToLink, screenFor } from "../lib/commands.js";
import { html } from "../lib/html.js";

// Tagveil's messages mark commands with backticks.
export function prose(text) {
  const parts = text.split("`");
  const screens = parts.map((part, place) => place % 2 === 1 && screenFor(part));
  return parts.map((part, place) => {
    if (screens[place]) return html`<a href=${screens[place].href}>${screens[place].label}</a>`;
    if (place % 2) return html`<code>${part}</code>`;
    return screens[place + 1] ? leadToLink(part) : part;
  });
}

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
export function Outward({ url, text = url, otherwise = text, ...attributes }) {
  if (!/^https?:\/\//i.test(url)) return html`<bdi>${otherwise}</bdi>`;
  return html`<a href=${url} target="_blank" rel="noreferrer" dir="auto" ...${attributes}>${text}</a>`;
}

export const Progress = ({ label, done, total }) => html`
  <p>${label}</p>
  ${total ? html`<progress aria-label=${label} value=${done} max=${total} />` : html`<progress aria-label=${label} />`}
`;
