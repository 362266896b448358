// The probe is not the node's own pull: it reads only the start of one layer, and stores nothing.
import type { Case } from "../diagnosis/case.js";
import { unitStem } from "../diagnosis/places.js";
import { shellWords } from "../support/shell-words.js";
import type { NextCheck } from "./outcome.js";

const commandLineClients = ["podman", "nerdctl", "ctr"];

/** Someone probed the node for a failing pull, and nothing that was sent would show that pull's error. */
export function lacksOwnPull({ customer, logged, setup }: Case): boolean {
  if (!customer.probe || logged) return false;
  return commandLineClients.includes(setup.client) || !customer.journals;
}

export function getOwnPull({ setup: { client, image, runtime } }: Case): NextCheck {
  const words = commandLineClients.includes(client)
    ? [client, ...(client === "ctr" ? ["images"] : []), "pull", image]
    : ["sudo", "journalctl", "--no-pager", "--unit", unitStem(runtime.unit)];
  return {
    command: `${shellWords(words)} >pull.log 2>&1`,
    meanings: ["If pull.log has an error, give it to repro with --log, beside the same archive."],
  };
}
