import { expect, test } from "vitest";
import { failureIn } from "./pod-events.js";

const warning = (reason, message) => ({ type: "Warning", reason, message }) as const;
const pulling = { type: "Normal", reason: "Pulling", message: 'Pulling image "a"' } as const;
const cause = warning("Failed", 'Failed to pull image "a": not found');
const verdict = warning("Failed", "Error: ErrImagePull");
const backOff = warning("Failed", "Error: ImagePullBackOff");

test("a pull has failed once the kubelet names the error", () => {
  expect(failureIn([pulling, cause], false)).toBeUndefined();
  expect(failureIn([pulling, cause, verdict], false)).toBe(`${cause.message}\nError: ErrImagePull`);
});

test("waiting for the back-off passes over ErrImagePull alone", () => {
  expect(failureIn([cause, verdict], true)).toBeUndefined();
  expect(failureIn([cause, verdict, backOff], true)).toMatch(/ErrImagePull\nError: ImagePullBackOff$/);
  expect(failureIn([warning("Failed", "Error: InvalidImageName")], true)).toBe("Error: InvalidImageName");
});

test("the wait for a new pod network is no part of a failure", () => {
  const waiting = warning("NetworkNotReady", "network is not ready: cni plugin not initialized");
  expect(failureIn([waiting, verdict], false)).toBe(verdict.message);
});

test("a kubelet that has just started, and has not read the services, has not failed the pod", () => {
  const early = warning("Failed", "Error: services have not yet been read at least once, cannot construct envvars");
  expect(failureIn([pulling, early], false)).toBeUndefined();
  expect(failureIn([early, cause, verdict], false)).toBe(`${cause.message}\nError: ErrImagePull`);
});

test("a sandbox fails the pod, unless the kubelet had only lost its runtime", () => {
  const lost = warning("FailedCreatePodSandBox", "dial unix /run/containerd/containerd.sock: connect: no such file");
  const denied = warning("FailedCreatePodSandBox", "failed to get sandbox image: pull access denied");
  expect(failureIn([lost], false)).toBeUndefined();
  expect(failureIn([lost, denied], false)).toBe(denied.message);
});
