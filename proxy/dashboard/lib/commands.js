// Tagveil's messages are also for the terminal, and name commands. Here, one that has a screen becomes a link to it.

import { currentAddress, link } from "./address.js";
import { command } from "./words.js";

// Each is how the command begins, with its site's name as the group, and then its view and the name of that.
const SCREENS = [
  [/^site token ?(\S*)$/, "settings", "Settings"],
  [/^site set (\S+) --(?:url|ca-file)/, "settings", "Settings"],
  [/^site set (\S+) --(?:mode|audience|rate|keep-private)/, "protection", "Protection"],
  [/^decoys (?:purge|list|keep) (\S+)/, "decoys", "Decoys"],
  [/^(?:hidden|unhide) (\S+)/, "hidden", "Hidden"],
  [/^review (\S+)/, "review", "Review"],
  [/^sync ?(\S*)$/, "overview", "“Read my history again”"],
];
const VERBS = [
  [/\bRun $/, "Go to "],
  [/\brun $/, "go to "],
  [/(in the dashboard,? or )?\bwith $/, "under "],
];

// Returns { href, label }, or nothing if only the terminal can do it.
export function screenFor(typed) {
  const [program] = command("").split(" --home");
  const words = typed
    .replace(`${program.trim()} `, "")
    .replace(/^tagveil /, "")
    .split(" --home")[0];
  for (const [pattern, view, label] of SCREENS) {
    const match = pattern.exec(words);
    if (match) return { href: link({ site: match[1] || (currentAddress().site ?? ""), view }), label };
  }
}

// The words that led up to a command, as they should lead up to its link.
export const leadToLink = (text) => VERBS.reduce((now, [verb, other]) => now.replace(verb, other), text);
