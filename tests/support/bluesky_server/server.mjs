// Bluesky's own server with a directory of its own, on loopback. Arguments: data folder, port, directory's port.
// It is given no appview, crawler or report service, so it has nobody to talk to outside.
import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

// The packages are installed outside the checkout, in the folder that it is started from.
const installed = createRequire(`${process.cwd()}/`);
const plc = installed("@did-plc/server");
const { PDS } = await import(pathToFileURL(installed.resolve("@atproto/pds")));

const [folder, port, directoryPort] = process.argv.slice(2);
const key = () => randomBytes(32).toString("hex");

// Left alone, both would listen on every interface.
async function startOnLoopback(service, number) {
  const { app } = service;
  const listen = app.listen.bind(app);
  app.listen = () => listen(Number(number), "127.0.0.1");
  await service.start();
}

await startOnLoopback(plc.PlcServer.create({ db: plc.Database.mock() }), directoryPort);
const server = await PDS.fromEnv({
  hostname: "localhost",
  port: Number(port),
  devMode: true,
  inviteRequired: false,
  serviceHandleDomains: [".test"],
  didPlcUrl: `http://127.0.0.1:${directoryPort}`,
  dataDirectory: folder,
  blobstoreDiskLocation: `${folder}/blobs`,
  rateLimitsEnabled: true,
  rateLimitBypassKey: process.env.BYPASS_KEY,
  jwtSecret: process.env.JWT_SECRET,
  adminPassword: key(),
  plcRotationKeyK256PrivateKeyHex: key(),
});
await startOnLoopback(server, port);

// It ends with the tests, even if they are killed.
process.stdin.on("end", () => process.exit()).resume();
