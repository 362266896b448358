import type { PullCircumstances } from "../node/steps.js";
import type { LabNetwork } from "../services/protocol.js";

/** What a step does not hold of a failed pull, and the search for its cause needs. */
export interface PullRecord extends PullCircumstances {
  /** A copy, since the scenario may go on to change the lab's. */
  network: LabNetwork;
}
