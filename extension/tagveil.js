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

async function ask(port, path, options) {
  let response, answer;
  try {
    response = await fetch(`http://127.0.0.1:${port}${path}`, {
      credentials: "omit",
      redirect: "error",
      signal: AbortSignal.timeout(20000),
      ...options,
    });
    answer = await response.json();
  } catch {
    throw new Error(`Tagveil is not answering on port ${port}. Start it with “tagveil run”.`);
  }
  if (!response.ok) throw new Refusal(answer.error, response.status);
  return answer;
}

export async function call(method, path, body) {
  const { pairing } = await web.storage.local.get("pairing");
  return ask(pairing.port, `/api${path}`, {
    method,
    headers: { Authorization: `Bearer ${pairing.key}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
}

export async function pair(typed) {
  const parts = /^(\d{1,5})([A-Z0-9]{8})$/.exec(typed.toUpperCase().replace(/[^A-Z0-9]/g, ""));
  if (!parts) throw new Error("A code looks like 8081-K7QM-2XPD. Copy all of it.");
  const [, port, code] = parts;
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
