import { html, render, useLayoutEffect, useRef } from "../lib/html.js";
import { Points } from "./basics.js";
import { clearToast } from "./toast.js";

// `draw` is given a function that closes the dialog. Resolves to what that was called with, or to nothing after
// Escape or Back.
export function openDialog(draw) {
  const dialog = document.createElement("dialog");
  dialog.setAttribute("aria-labelledby", "question");
  let answer;
  const close = (value) => {
    answer = value;
    dialog.close();
  };
  const leave = () => close();
  clearToast(); // its Undo would be taken for this dialog's
  document.body.append(dialog);
  render(draw(close), dialog);
  dialog.showModal();
  addEventListener("hashchange", leave);
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      removeEventListener("hashchange", leave);
      render(null, dialog);
      dialog.remove();
      resolve(answer);
    });
  });
}

// The heading takes the focus, so that a stray Enter agrees to nothing.
export function Question({ children }) {
  const heading = useRef();
  useLayoutEffect(() => heading.current.focus({ preventScroll: true }), []);
  return html`<h2 id="question" ref=${heading} tabindex="-1" autofocus>${children}</h2>`;
}

export function confirm({ title, points, yes, tone = "primary", more }) {
  return openDialog(
    (close) => html`
      <${Question}>${title}<//>
      <${Points} texts=${points} />
      ${more}
      <div class="buttons">
        <button onClick=${() => close(false)}>Cancel</button>
        <button class=${tone} onClick=${() => close(true)}>${yes}</button>
      </div>
    `,
  );
}
