import { createInterface } from "node:readline";
import type { BuildLog } from "./build-log.js";

export interface EngineEvent {
  stream?: string;
  error?: string;
  errorDetail?: { message?: string };
  aux?: { ID?: string };
}

/** The events of a build, an import or a load. The engine reports a failure as an event, under a status of 200. */
export async function* engineEvents(
  response: NodeJS.ReadableStream,
  log: Pick<BuildLog, "write" | "failure">,
): AsyncGenerator<EngineEvent> {
  for await (const line of createInterface({ input: response, crlfDelay: Infinity })) {
    if (!line) continue;
    const event = JSON.parse(line) as EngineEvent;
    const error = event.errorDetail?.message ?? event.error;
    if (error) throw log.failure(error);
    if (event.stream) log.write(event.stream);
    yield event;
  }
}
