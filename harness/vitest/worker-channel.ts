// The worker thread's end of its talk with `pullrig run`.
import { BroadcastChannel } from "node:worker_threads";
import { channelName, type WorkerCommand, type WorkerEvent } from "./run-messages.js";

const channel = new BroadcastChannel(channelName);
let obey: ((command: WorkerCommand) => void) | undefined;

export function send(event: WorkerEvent): void {
  channel.postMessage(event);
}

/** Replaces the listener of an earlier run. */
export function onCommand(listener: (command: WorkerCommand) => void): void {
  obey = listener;
}

channel.onmessage = (message) => {
  send({ type: "stopping" });
  obey?.((message as { data: WorkerCommand }).data);
};
