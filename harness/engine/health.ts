import type Docker from "dockerode";
import { within } from "../support/deadline.js";

const pingSeconds = 10;

export function engineAnswers(docker: Docker): Promise<boolean> {
  return within(pingSeconds, "the engine", docker.ping()).then(
    () => true,
    () => false,
  );
}

/** Why a container has ended unasked, and what to do. harness/shortages.ts knows the words for a dead engine. */
export async function causeOfDeath(docker: Docker, lastWords: string): Promise<string> {
  if (!(await engineAnswers(docker))) return "The engine no longer answers.";
  const cause = lastWords
    ? `Its last output: ${lastWords}`
    : "It was killed or powered off, perhaps for lack of memory. A lower --concurrency uses less.";
  return `${cause}\nRun again; if it recurs, run \`pullrig doctor\`.`;
}
