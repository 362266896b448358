// Our proxy in a process of its own, so that its CPU time and memory can be told from the load's.
import { startProxy } from "../../proxy/index.js";

await startProxy({
  host: "127.0.0.1",
  port: Number(process.argv[2]),
  config: { rules: [{ action: "allow", pattern: "127.0.0.1" }], otherwise: "deny" },
});
