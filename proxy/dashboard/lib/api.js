// The key is kept in this origin's storage. A cookie would be sent to every other port on this computer.
// Addresses are relative, since a web server may publish the dashboard below a path.

import { command } from "./words.js";

export class SignedOut extends Error {}

const FIELDS = {
  url: "The address",
  daily_cap: "Most decoys in a day",
  poll_minutes: "The minutes between checks",
  threshold_bits: "The threshold",
  words: "Watch-words",
};

// The settings name a bad value by its key in config.toml, which no form shows.
function inFormWords(message) {
  if (!message.startsWith("Nothing was changed: ")) return message;
  const field = (_, path) =>
    path
      .split(".")
      .map((key) => FIELDS[key] && `${FIELDS[key]}: `)
      .findLast(Boolean) ?? "";
  return message.replace(": ", ". ").replace(/(?<=\. )(?:sites|risk|findings)\.(\S+): /g, field);
}

async function ask(path, options) {
  let response, answer;
  try {
    response = await fetch(path, options);
    answer = await response.json();
  } catch {
    throw new Error(`Tagveil is not answering, so nothing is being watched. Start it with \`${command("run")}\`.`);
  }
  if (!response.ok) throw new (response.status === 401 ? SignedOut : Error)(inFormWords(answer.error));
  return answer;
}

export function call(method, path, body) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("key")}`, "Content-Type": "application/json" };
  return ask(`api${path}`, { method, headers, body: JSON.stringify(body) });
}

export async function signIn(code) {
  const headers = { "Tagveil-Code": code.replace(/[^A-Za-z0-9]/g, "") };
  localStorage.setItem("key", (await ask("pair", { method: "POST", headers })).key);
}

export const callSite = (site, method, rest = "", body) =>
  call(method, `/sites/${encodeURIComponent(site.name)}${rest}`, body);

export const query = (values) => `?${new URLSearchParams(values)}`;
