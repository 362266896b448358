import { RigError } from "./errors.js";

const shortages: [symptom: RegExp, explanation: string][] = [
  [
    /no space left on device|disk quota exceeded|The engine's disk has/i,
    "The engine's disk is full. Free some space there (`pullrig clean --images` frees pullrig's own), " +
      "or move the private engine with PULLRIG_ENGINE_DIR.",
  ],
  [
    /inotify instances|(inotify|fsnotify).*too many open files/i,
    "The engine's machine is short of inotify instances. Lower --concurrency, or raise the limit there: " +
      "sudo sysctl fs.inotify.max_user_instances=1024",
  ],
  [
    // A request that the engine had not yet read is reset, where one that it had read is hung up on.
    /The engine no longer answers|connect E[A-Z]+ \S+\.sock|socket hang up|(^|While waiting for .*: |clear a lab: )(read ECONNRESET|write EPIPE)$/,
    "The engine has stopped. Start it again (a private one starts with the next run); its log says why it stopped.",
  ],
];

/** Adds the cause and the remedy to an error that shows that the machine itself gave out. */
export function explainShortage(error: RigError): RigError {
  const explanation = shortages.find(([symptom]) => symptom.test(error.message))?.[1];
  if (!explanation || error.message.includes(explanation)) return error;
  return new RigError(`${explanation}\n${error.message}`);
}
