import type { Root, Type } from "protobufjs";
import { protobuf } from "../../support/libraries.js";

// The few fields of the Container Runtime Interface that we use. They are numbered alike in v1 and v1alpha2.
const definitions = `
  syntax = "proto3";

  message VersionRequest {}
  message VersionResponse {}

  message ImageSpec { string image = 1; }
  message Image { string id = 1; repeated string repo_digests = 3; }
  message AuthConfig { string username = 1; string password = 2; }
  message PullImageRequest { ImageSpec image = 1; AuthConfig auth = 2; }
  message PullImageResponse { string image_ref = 1; }
  message ImageStatusRequest { ImageSpec image = 1; }
  message ImageStatusResponse { Image image = 1; }
  message ListImagesRequest {}
  message ListImagesResponse { repeated Image images = 1; }

  message Metadata { string name = 1; string uid = 2; string namespace = 3; }
  message Namespaces { int32 network = 1; }
  message SecurityContext { Namespaces namespace_options = 1; }
  message LinuxConfig { SecurityContext security_context = 2; }
  message PodSandboxConfig { Metadata metadata = 1; LinuxConfig linux = 8; }
  message RunPodSandboxRequest { PodSandboxConfig config = 1; }
  message RunPodSandboxResponse { string pod_sandbox_id = 1; }
  message PodSandbox { string id = 1; Metadata metadata = 2; }
  message ListPodSandboxRequest {}
  message ListPodSandboxResponse { repeated PodSandbox items = 1; }
  message StopPodSandboxRequest { string pod_sandbox_id = 1; }
  message StopPodSandboxResponse {}
  message RemovePodSandboxRequest { string pod_sandbox_id = 1; }
  message RemovePodSandboxResponse {}
`;
let root: Root | undefined;
const typeNamed = (name: string): Type => (root ??= protobuf().parse(definitions).root).lookupType(name);

export const criServices = {
  Version: "RuntimeService",
  RunPodSandbox: "RuntimeService",
  ListPodSandbox: "RuntimeService",
  StopPodSandbox: "RuntimeService",
  RemovePodSandbox: "RuntimeService",
  PullImage: "ImageService",
  ImageStatus: "ImageService",
  ListImages: "ImageService",
} as const;

export type CriMethod = keyof typeof criServices;

export interface CriImage {
  repoDigests: string[];
}

/** Each call's answer, as far as we read it. */
export interface CriResponses extends Record<CriMethod, object> {
  ImageStatus: { image: CriImage | null };
  ListPodSandbox: { items: { id: string; metadata: { name: string } }[] };
  ListImages: { images: CriImage[] };
}

export function encodeRequest(method: CriMethod, request: object): Buffer {
  return Buffer.from(typeNamed(`${method}Request`).encode(request).finish());
}

export function decodeResponse<Method extends CriMethod>(method: Method, bytes: Buffer): CriResponses[Method] {
  return typeNamed(`${method}Response`).decode(bytes) as unknown as CriResponses[Method];
}
