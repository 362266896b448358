export { findFailures } from "./failures.js";
export type { LoggedFailure } from "./logged-failure.js";
export { readLog } from "./read-log.js";
export { findFailedJob } from "./failed-job.js";
export { findGap } from "./gap.js";
export {
  cluesIn,
  directFailures,
  failedDials,
  isPrivateAddress,
  isPublicRegistry,
  proxySchemesIn,
  type LogClues,
} from "./clues.js";
export { findComplaints } from "./complaints.js";
export { shellVariablesIn } from "./shell-variables.js";
