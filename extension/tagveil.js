// Talks to Tagveil on this computer.

export const web = globalThis.browser ?? chrome;
export const isFirefox = web.runtime.getURL("").startsWith("moz-extension:");

// Tagveil answered, and said no. Any other error means that it did not answer.
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// Tagveil took the call, and has not answered in time.
export class Silence extends Error {}

// What the command that wrote this copy of the extension left in it.
export const leftBeside = async () => (await fetch(web.runtime.getURL("pairing.json"), { cache: "no-store" })).json();

// A command as the user must type it here, which may be under `uv run` or with `--home`.
export async function typed(words) {
  const { command } = await web.storage.local.get("command");
  return `${command ?? (await leftBeside()).command} ${words}`.trim();
}

async function ask(port, path, { seconds = 20, ...options }) {
  const signal = AbortSignal.timeout(seconds * 1000);
  let response, answer;
  try {
    response = await fetch(`http://127.0.0.1:${port}${path}`, {
      credentials: "omit",
      redirect: "error",
      signal,
      ...options,
    });
    answer = await response.json();
  } catch {
    if (signal.aborted)
      throw new Silence(`Tagveil has not answered for ${seconds} seconds. If that lasts, restart it.`);
    throw new Error(`Tagveil is not running on port ${port}. Start it with \`${await typed("run")}\`.`);
  }
  if (!response.ok) throw new Refusal(answer.error, response.status);
  return answer;
}

export async function call(method, path, body, seconds) {
  const { pairing } = await web.storage.local.get("pairing");
  return ask(pairing.port, `/api${path}`, {
    method,
    headers: { Authorization: `Bearer ${pairing.key}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    seconds,
  });
}

// As in proxy/config/pairing.py. Without it, a slip would send the code to some other program's port.
function checkCharacter(text) {
  const total = text.split("").reduce((sum, each) => (sum * 3 + each.charCodeAt(0)) % 31, 0);
  return "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"[(total % 16) * 2 + (text.length % 2)];
}

export async function pair(text) {
  const [, port, ...halves] = /^\W*(\d{1,5})\W*(\w{4})\W*(\w{4})\W*$/.exec(text.toUpperCase()) ?? [];
  const code = halves.join("");
  if (!port || code.at(-1) !== checkCharacter(port + code.slice(0, -1))) {
    throw new Error("That code is mistyped or incomplete. It looks like 8081-K7QM-2XPD: copy all of it.");
  }
  const { key } = await ask(port, "/pair?lasting=true", { method: "POST", headers: { "Tagveil-Code": code } });
  await web.storage.local.set({ pairing: { port, key } });
}

// Two sites may share a host, so the longest address wins.
export function siteAt(url, routes) {
  if (!url || !routes) return null;
  const page = url.split(/[?#]/)[0] + "/";
  const matches = Object.entries(routes.bases).flatMap(([name, bases]) =>
    bases.filter((base) => page.startsWith(`${base}/`)).map((base) => ({ name, length: base.length })),
  );
  return matches.sort((one, other) => other.length - one.length)[0]?.name ?? null;
}
