import { html, render } from "../lib/html.js";
import { prose } from "./basics.js";

const element = document.getElementById("toast");
let timer;

export const clearToast = () => render(null, element);

// `button` is for an Undo. Whatever that undoes can also be undone on the page, with no hurry.
export function toast(text, tone = "good", button) {
  element.togglePopover(false); // opening it again puts it above any dialog
  element.togglePopover(true);
  element.className = tone;
  render(html`<span>${prose(text)}</span>${button}`, element);
  clearTimeout(timer);
  timer = setTimeout(clearToast, tone === "good" && !button ? 5000 : 20000);
}
