// Everything that the user sets going goes through here, so that it runs once and its failure is shown.

import { html, useRef, useState } from "../lib/html.js";
import { Notice } from "./basics.js";
import { toast } from "./toast.js";

// By the second half of a double click, another control may have moved under the pointer. So may the focus, under a
// key that is held down.
export function ignoreRepeats() {
  let beganOnButton = false;
  const swallow = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const clicked = (event) => {
    const onButton = Boolean(event.target.closest("button, .button"));
    if (event.detail === 1) beganOnButton = onButton;
    else if (event.detail > 1 && (beganOnButton || onButton)) swallow(event);
  };
  addEventListener("click", clicked, true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), true);
}

// Returns a function that does `work` unless it is still under way, and whether it is.
export function useAction(work, fail = (message) => toast(message, "bad")) {
  const running = useRef(false);
  const [busy, setBusy] = useState(false);

  async function run(...values) {
    if (running.current) return;
    running.current = true;
    setBusy(true);
    try {
      await work(...values);
    } catch (error) {
      fail(error.message);
    } finally {
      running.current = false;
      setBusy(false);
    }
  }

  return [run, busy];
}

export function Button({ onClick, children, ...attributes }) {
  const [run, busy] = useAction(onClick);
  return html`<button type="button" aria-busy=${busy} onClick=${run} ...${attributes}>${children}</button>`;
}

// `onSubmit` is given the named fields' values, and the form. A failure stays above `buttons` until the next try,
// and so does all that was typed. `submit` is the label of a lone button.
export function Form({ onSubmit, submit, tone = "primary", buttons, children, ...attributes }) {
  const [failure, setFailure] = useState(null);
  const element = useRef();
  // If the user has left the form meanwhile, they must still hear of it.
  const fail = (message) => (element.current?.isConnected ? setFailure(message) : toast(message, "bad"));
  const [run, busy] = useAction((form) => {
    setFailure(null);
    return onSubmit(Object.fromEntries(new FormData(form)), form);
  }, fail);
  const submitted = (event) => {
    event.preventDefault();
    run(event.currentTarget);
  };
  return html`
    <form ref=${element} class="region" aria-busy=${busy} onSubmit=${submitted} ...${attributes}>
      ${children} ${failure && html`<div role="alert"><${Notice} text=${failure} /></div>`}
      ${buttons ?? html`<button class=${tone}>${submit}</button>`}
    </form>
  `;
}
