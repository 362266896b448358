// A detached process that removes one run when its input ends, which is when the run's owner has ended in any way.
// The lab's containers stop by themselves then, but a network would stay until the next run.
import { text } from "node:stream/consumers";

const [engineKind, runId = ""] = process.argv.slice(2);
await text(process.stdin);

// Most runs are closed by their owner, and never need these.
const { clientFor } = await import("./client.js");
const { findEndpoint } = await import("./endpoint.js");
const { privatePaths } = await import("./private/paths.js");
const { removeRun } = await import("./sweep.js");

// It takes no lease: a private engine that has lost its last user removes every run as it stops.
const endpoint =
  engineKind === "private" ? { address: `unix://${privatePaths().dockerSocket}` } : findEndpoint(process.env);
await removeRun({ docker: clientFor(endpoint) }, runId);
