import "./vitest/matchers.js";

export { expect } from "vitest";
export { scenario } from "./vitest/scenario.js";

export type { FailureKind } from "./evidence/failure-kinds.js";
export type { CellResult, Results, Step, Verdict } from "./evidence/results.js";
export type { VariableFate, VariableFate as Setting } from "./evidence/settings.js";
export type { Route, TrafficEvent } from "./evidence/traffic.js";
export type { ImageOptions, PublishOptions } from "./lab/test-images.js";
export type { LabDns, LabFirewall } from "./lab/hosts.js";
export type { Registry, RegistryOptions } from "./lab/registries.js";
export type { LabSite, SiteOptions } from "./lab/sites.js";
export type { Egress, Login } from "./services/protocol.js";
export type { FaultOptions, InjectedFault, LabProxy, RuleOptions } from "./lab/lab-proxy.js";
export type { NodeOptions } from "./lab/boot-node.js";
export type { Lab } from "./lab/lab.js";
export type { RunOptions, RunOutcome } from "./node/commands.js";
export type { ContainerOptions, RunningTask } from "./runtimes/runtime.js";
export type { Node } from "./node/node.js";
export type { UseProxyOptions } from "./node/use-proxy.js";
export type { PullOptions, SandboxOutcome } from "./node/pulls.js";
export type { UnitOutcome } from "./node/unit-jobs.js";
export type { UnitStatus } from "./node/systemd.js";
export type { Containerd, ScenarioContext, ScenarioOptions } from "./lab/definition.js";
