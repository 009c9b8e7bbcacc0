import { html, useLayoutEffect, useRef } from "../lib/html.js";
import { prose } from "./basics.js";

export const Field = ({ label, hint, children }) => html`
  <label class="field"><span>${label}</span> ${children} ${hint && html`<small>${prose(hint)}</small>`}</label>
`;

// A labelled input for text that no browser should correct or remember. `focused` takes the keyboard as it appears.
export function Input({ label, hint, focused, ...attributes }) {
  const input = useRef();
  // Browsers ignore "off" for a password, and would fill in one site's API token where it goes to another.
  const autocomplete = attributes.type === "password" ? "new-password" : "off";
  useLayoutEffect(() => void (focused && input.current.focus()), []);
  return html`
    <${Field} label=${label} hint=${hint}>
      <input ref=${input} autocapitalize="off" autocomplete=${autocomplete} spellcheck=${false} ...${attributes} />
    <//>
  `;
}

// `options` are [value, label].
export const Select = ({ options, value, ...attributes }) => html`
  <select ...${attributes}>
    ${options.map(([each, label]) => html`<option value=${each} selected=${each === value}>${label}</option>`)}
  </select>
`;

export const Tick = ({ children, onChange, ...attributes }) => html`
  <label class="tick">
    <input type="checkbox" onChange=${(event) => onChange?.(event.target.checked)} ...${attributes} />
    <span>${children}</span>
  </label>
`;

// One of several cards, of which one is chosen.
export const Choice = ({ label, hint, children, ...attributes }) => html`
  <label class="choice"
    ><input type="radio" ...${attributes} /> <b>${label}</b> <small>${hint}</small> ${children}</label
  >
`;

export const Choices = ({ title, children }) => html`
  <fieldset class="choices">
    <legend>${title}</legend>
    ${children}
  </fieldset>
`;

// Any number of `options`, which are [value, label]. `onChange` is given the values, sorted.
export function Chips({ title, options, chosen, onChange }) {
  const toggle = (value) =>
    onChange(chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value].toSorted());
  const chip = ([value, label]) => html`
    <label class="chip">
      <input type="checkbox" checked=${chosen.includes(value)} onChange=${() => toggle(value)} /> ${label}
    </label>
  `;
  return html`<fieldset class="chips">
    <legend>${title}</legend>
    ${options.map(chip)}
  </fieldset>`;
}
