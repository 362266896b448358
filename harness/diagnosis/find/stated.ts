// The causes that an error states by itself, whatever the node's files say.
import type { FailureKind } from "../../evidence/failure-kinds.js";
import type { Finding } from "../findings.js";
import type { LoggedFailure } from "../read/log/index.js";

interface Statement {
  code: string;
  /** The error's kind, or the words of its innermost error. A failed call within the cluster is `cluster`. */
  error: FailureKind | "cluster" | RegExp;
  /** It is `seen` if the error can mean nothing else. */
  basis: "seen" | "likely";
  explanation: string;
  nextStep: string;
}

const checkMtu =
  "Compare the interface's MTU (ip link) with the path's (ping -M do -s 1472 HOST), and lower it if large packets are lost. Otherwise ask about a filter on the way.";

/** The first that matches counts. */
const statements: Statement[] = [
  {
    code: "cluster-not-in-no-proxy",
    error: "cluster",
    basis: "likely",
    explanation:
      "A call within the cluster seems to go to the proxy, because the caller's NO_PROXY lacks its host. A CNI plugin inherits the runtime's environment variables.",
    nextStep:
      "Add the API server, the service and pod ranges and .svc to NO_PROXY in the shell, in the kubelet's unit and in the runtime's, then restart them.",
  },
  {
    code: "disk-full",
    error: /no space left on device|disk quota exceeded/i,
    basis: "seen",
    explanation: "The disk that the runtime writes images to is full, or has no inodes left.",
    nextStep: "Find the full file system with df -h and df -i. Remove unused images from it, or enlarge it.",
  },
  {
    code: "no-resolver",
    error: /lookup \S+ on (\[::1\]|127\.0\.0\.\d+):53: .*connection refused/,
    basis: "seen",
    explanation:
      "The node has no working DNS resolver. It asks itself, and nothing listens there: /etc/resolv.conf is missing, names no server, or names a local resolver that is not running.",
    nextStep: "Give the node a working DNS server, in /etc/resolv.conf or in the tool that manages that file.",
  },
  {
    code: "clock-behind",
    error: /not yet valid: current time \S+ is before/,
    basis: "seen",
    explanation:
      "The server's certificate is not yet valid by the node's clock. Unless the certificate was issued for a later date, the node's clock is behind.",
    nextStep: "Check the clock with timedatectl, and set it or turn on time synchronisation.",
  },
  {
    code: "wrong-platform",
    error:
      /no match for platform in manifest|no matching manifest for|no image found in (manifest list|image index) for/,
    basis: "seen",
    explanation: "The image exists, but has no manifest for this node's platform.",
    nextStep: "Compare uname -m with the image's platforms. Publish it for that platform, or run it on another node.",
  },
  {
    code: "credential-provider-failed",
    error: /credential provider plugin|from external registry credential provider/,
    basis: "seen",
    explanation: "The kubelet's credential provider failed, so the pull was made without its credentials.",
    nextStep:
      "Run the provider by hand on the node to see its error. Check its entry in the kubelet's --image-credential-provider-config, and the node's cloud permissions.",
  },
  {
    code: "client-certificate",
    error: /remote error: tls: (certificate required|bad certificate)/,
    basis: "seen",
    explanation: "The server requires a client certificate, and got none that it accepts.",
    nextStep:
      "Get one from the registry's owner. Docker and podman read it from certs.d/HOST/ as NAME.cert and NAME.key, and containerd from the client key of hosts.toml.",
  },
  {
    code: "rate-limited",
    error: "rate-limited",
    basis: "seen",
    explanation: "The registry, or a proxy before it, limits the number of pulls from this address or account.",
    nextStep: "Log in to the registry, use a mirror, or wait.",
  },
  {
    code: "packets-lost",
    error: /\b408 (response|Request Time-?out)/i,
    basis: "likely",
    explanation:
      "The request reached the server incomplete. Large packets are lost on the way, as with too large an MTU, or a filter holds them back.",
    nextStep: checkMtu,
  },
  {
    code: "packets-lost",
    error: "tls-timeout",
    basis: "likely",
    explanation:
      "The connection opens and the TLS handshake gets no answer. Large packets are lost on the way, as with too large an MTU, or a filter or a proxy holds them back.",
    nextStep: checkMtu,
  },
  {
    code: "client-certificate",
    error: "tls-handshake-failure",
    basis: "likely",
    explanation: "The server ended the TLS handshake. It may require a client certificate, or another TLS version.",
    nextStep: "See what it asks for with openssl s_client -connect HOST:PORT.",
  },
  {
    code: "certificate-expired",
    error: "expired-certificate",
    basis: "likely",
    explanation: "The server's certificate has expired, or the node's clock is wrong.",
    nextStep: "Check the clock with timedatectl. If it is right, ask the server's owner to renew the certificate.",
  },
  {
    code: "certificate-name",
    error: "wrong-name-certificate",
    basis: "likely",
    explanation:
      "Another server answers in the registry's place, such as a firewall's block page, or the registry's certificate lacks this hostname.",
    nextStep: "Check what the name resolves to, by DNS and /etc/hosts, and whether the network needs a proxy.",
  },
  {
    code: "web-page",
    error: "block-page",
    basis: "likely",
    explanation:
      "A web page came in place of the manifest. It is a proxy's block page, or a mirror's address leads to a web site: its path lacks /v2, or it is https://docker.io.",
    nextStep:
      "Have the registry allowed at the proxy, or write the mirror as https://HOST/v2/PROJECT, in hosts.toml with override_path = true. Docker Hub's address is https://registry-1.docker.io.",
  },
  {
    code: "policy-rejects",
    error: "policy-rejected",
    basis: "likely",
    explanation:
      "/etc/containers/policy.json rejects the image, or requires a signature that it lacks, as when a mirror did not copy signatures.",
    nextStep: "Ask the policy's owner to accept the repository, or pull from one that it accepts.",
  },
  {
    code: "connection-cut",
    error: "connection-cut",
    basis: "likely",
    explanation:
      "A firewall, a proxy or the registry closed the connection. Some registries that speak plain HTTP do so when they are sent HTTPS.",
    nextStep: "Try curl -v on the registry's /v2/ from the node, with the proxy and without it.",
  },
  {
    code: "content-altered",
    error: "digest-mismatch",
    basis: "likely",
    explanation: "A proxy or a mirror altered the content, or the node's store holds a damaged download.",
    nextStep:
      "Remove the image and pull it again. If that fails too, have the registry exempted from content scanning.",
  },
  {
    code: "access-denied",
    error: /\b403 \(?Forbidden/,
    basis: "likely",
    explanation: "The registry denies these credentials or this region, or a proxy that sees the request refuses it.",
    nextStep: "Try curl -v on the same URL from the node. The body of the response says who refused.",
  },
];

export function statedBy({ kind, message, notAPull }: LoggedFailure): Finding | undefined {
  const name = notAPull === "cluster" ? notAPull : kind;
  const found = statements.find(({ error }) => (typeof error === "string" ? error === name : error.test(message)));
  if (!found) return undefined;
  const { code, explanation, basis, nextStep } = found;
  return { code, file: null, line: null, explanation, basis, nextStep };
}
