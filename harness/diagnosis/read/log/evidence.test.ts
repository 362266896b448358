import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { errorsOfJournals, errorsOfLog, findFailures, parseError } from "./index.js";

const cases = new URL("../../../../test/cases/", import.meta.url);
const saved = (path) => readFileSync(new URL(path, cases), "utf8");
const quote = JSON.stringify;
const image = "quay.io/acme/app:1";
const head = 'Head "https://quay.io/v2/acme/app/manifests/1"';
const unpack = (end, name = image) => `failed to pull and unpack image "${name}": ${end}`;
const denied = unpack(`failed to do request: ${head}: Forbidden`);
const diskFull = unpack("failed to copy: write /var/lib/containerd/ingest/5f/data: no space left on device");

test.for([
  ["dial tcp: lookup quay.io on 10.0.0.2:53: no such host", "name-lookup", "direct", "no such host"],
  ["dial tcp: lookup quay.io: Name or service not known", "name-lookup", "direct", "no such host"],
  [
    "proxyconnect tcp: dial tcp: lookup p on [::1]:53: read: connection refused",
    "name-lookup",
    "proxy",
    "connection refused",
  ],
  ["proxyconnect tcp: dial tcp 10.0.0.3:3128: i/o timeout", "connect", "proxy", "i/o timeout"],
  ["dial tcp 203.0.113.7:443: getsockopt: connection timed out", "connect", "direct", "i/o timeout"],
  ["URLBlocked", "proxy-tunnel", "proxy", "refused by the proxy"],
  ["net/http: TLS handshake timeout", "tls", undefined, "TLS handshake timeout"],
  ["stream 7 from 10.0.0.3:443 went away", "manifest", undefined, "stream … from … went away"],
])("parses %s", ([end, stage, route, innermost]) => {
  expect(parseError(`${head}: ${end}`)).toMatchObject({ stage, route, innermost, host: "quay.io" });
});

describe("exports", () => {
  test.for(["event-at-info.log", "export.csv", "one-line.json", "pod-with-log-level.yaml"])("reads %s", (name) => {
    expect(findFailures(saved(`logs/${name}`))).toMatchObject([
      {
        image: "registry.k8s.io/metrics-server/metrics-server:v0.7.1",
        message: expect.stringMatching(/^[Ff]ailed to pull .*manifests\/v0.7.1": Forbidden$/),
      },
    ]);
  });

  const entry = { level: "error", msg: "PullImage failed", error: denied };
  const pod = { apiVersion: "v1", args: ["--log-level=info"], status: { message: denied, token: "PLANTED" } };
  test.for([
    ["NDJSON", `${quote({ level: "info", msg: "up" })}\n${quote(entry)}`, 2],
    ["pretty JSON", quote(pod, null, 2), 7],
    ["JSON in JSON", quote([{ hits: [{ log: quote(entry) }] }]), 1],
    ["JSON in the journal", `Mar 04 10:00:40 w1 containerd[7]: ${quote(entry)}`, 1],
    ["folded YAML", stringify(pod, { lineWidth: 40 }), 5],
    ["a YAML block", stringify(pod, { defaultStringType: "BLOCK_FOLDED", defaultKeyType: "PLAIN" }), 8],
    ["CSV with semicolons", `Export\nTime;Message;Key\n1;"${denied.replaceAll('"', '""')}";PLANTED`, 3],
    ["a very long line", `${"word ".repeat(20_000)}${denied}`, 1],
  ])("reads %s", ([, log, line]) => {
    expect(findFailures(log)).toMatchObject([{ image, message: denied, line }]);
  });
});

describe("after a pull command", () => {
  test.for([
    "podman pull --api-key s3cret quay.io/a/b:1",
    "podman pull --api-key s3cret --quiet quay.io/a/b:1",
    "podman pull -q quay.io/a/b:1 --creds ann:s3cret",
    "docker pull -q quay.io/a/b:1 2>&1",
  ])("the image of %s is no flag's value", (command) => {
    const { logged } = errorsOfLog({ source: "log.txt", text: `$ ${command}\nError: the moon is in the way\n` });
    expect(logged?.image).toBe("quay.io/a/b:1");
  });

  test.for([
    ["docker-408", "hello-world", /HTTP 408 response body/],
    ["wrong-platform", "us-docker.pkg.dev/acme/images/load-test:latest", /no match for platform in manifest/],
    ["talos-mirror-path", "gcr.io/etcd-development/etcd:v3.5.2", /unexpected media type text\/html/],
  ])("reads the case %s", ([name, image, words]) => {
    const { logged } = errorsOfLog({ source: "log.txt", text: saved(`${name}/log.txt`) });
    expect(logged).toMatchObject({ image, message: expect.stringMatching(words) });
  });

  test.for([
    "no matching manifest for linux/arm64/v8 in the manifest list entries",
    "filesystem layer verification failed for digest sha256:5f",
    "Error: the moon is in the way",
    "error pulling image configuration: download failed after attempts=6: denied",
    'image operating system "windows" cannot be used on this platform',
    "open /var/lib/docker/tmp/GetImageBlob1: read-only file system",
    "toomanyrequests: You have reached your pull rate limit.",
  ])("%s is a failure", (message) => {
    const progress = "5f70bf18a086: Pulling fs layer\n".repeat(50);
    expect(findFailures(`me@w1:~$ sudo docker pull ${image}\n${progress}${message}\nAny ideas?`)).toMatchObject([
      { image, message },
    ]);
  });

  test.for([`Status: Downloaded newer image for ${image}\n\nerror in my app`, "$ make\nError: no rule"])(
    "%s is none",
    (output) => expect(findFailures(`$ docker pull ${image}\n${output}`)).toEqual([]),
  );
});

test.for([
  ...readdirSync(new URL("logs/secrets", cases)).map((name) => saved(`logs/secrets/${name}`)),
  `fatal: [n1]: FAILED! => {"cmd": "ctr i pull -u a:PLANTED ${image}", "stderr": ${quote(denied)}, "stdout": "PLANTED`,
  `fatal: [n1]: FAILED! => changed=true\n  cmd: login PLANTED\n  stderr: ${denied}\n  stdout: PLANTED`,
  `Command '['ctr', 'pull', '--user', 'a:PLANTED']' failed to run: ${denied}`,
  `deploy with key PLANTED: ${denied} token=PLANTED`,
  `$ crictl pull --auth PLANTED ${image}\nError: the moon is in the way\nthe password is PLANTED`,
  `${unpack("the moon is in the way")}\nPLANTED`,
  `container &Container{Env:[]EnvVar{EnvVar{Value:failed to pull image PLANTED,},},} start failed in pod a: ${denied}`,
  unpack('Get "https://cdn.test/b?X-Amz-Signature=PLANTED&by=a@PLANTED": EOF'),
  unpack('Get "https://a:PLANTED@cdn.test/v2/PLANTED/blobs/sha256:5f#PLANTED": EOF'),
  unpack('unexpected status 500: {"session":"PLANTED"}'),
])("keeps only the error of %s", (log) => {
  const failures = findFailures(log);
  expect(failures).not.toEqual([]);
  expect(quote(failures)).not.toMatch(/planted/i);
});

describe("journals", () => {
  const at = (time, speaker, text) => `${time.length > 2 ? time : `Mar 04 10:00:${time}`} w1 ${speaker}: ${text}\n`;
  const said = (time, level, message, error?) =>
    at(time, "containerd[7]", `level=${level} msg=${quote(message)}${error ? ` error=${quote(error)}` : ""}`);
  const failed = (time, error, name = image) => said(time, "error", `PullImage "${name}" failed`, error);
  const pulled = (time, name = image) => said(time, "info", `PullImage "${name}" returns image reference "sha256:5f"`);
  const restart = (time) => at(time, "systemd[1]", "Starting xxxx") + at(time, "systemd[1]", "Started xxxx");
  const kubelet = (time) => at(time, "kubelet[9]", `"PullImage from image service failed" err=${quote(denied)}`);
  const crash = at("01", "containerd[7]", "containerd: failed to load TOML: /etc/containerd/config.toml: toml: bad");
  const exit = at("01", "systemd[1]", "containerd.service: Failed with result 'exit-code'.");
  const notExecuted = at(
    "01",
    "systemd[1]",
    "containerd.service: Control process exited, code=exited, status=203/EXEC",
  );
  const routine =
    said("01", "info", 'skip loading plugin "io.containerd.snapshotter.v1.aufs"...', "aufs is not supported") +
    said("01", "error", "failed to load cni during init", "cni plugin not initialized: failed to load cni config") +
    said("01", "info", "trying next host", 'Head "https://m.test/v2/a/manifests/1?ns=quay.io": EOF');
  const other = "ghcr.io/other/app:2";

  test.for([
    ["routine warnings", routine, "", []],
    ["an error of unknown wording", routine + failed("02", diskFull), "", ["no space left on device"]],
    [
      "dockerd's note of a full disk",
      at(
        "02",
        "dockerd[3]",
        'level=info msg="Attempting next endpoint for pull after error: write /a: no space left on device"',
      ),
      "",
      ["no space left on device"],
    ],
    [
      "a pull by ctr",
      said("02", "info", "fetch failed", `failed to do request: ${head}: Forbidden`),
      "",
      ["refused by the proxy"],
    ],
    ["a later success", failed("02", denied) + pulled("03"), "", []],
    ["an earlier success", pulled("01") + failed("02", denied), "", ["refused by the proxy"]],
    ["a success at another registry", failed("02", denied) + pulled("03", other), "", ["refused by the proxy"]],
    ["a restart alone", failed("02", denied) + restart("03"), "", ["refused by the proxy"]],
    [
      "another error after a restart",
      failed("02", denied) + restart("03") + failed("04", diskFull),
      "",
      ["no space left on device"],
    ],
    ["a crash, and then a start", crash + exit + restart("03"), "", []],
    ["a start, and then a crash", restart("00") + crash + exit, "", ["bad"]],
    ["the kubelet's error before a success", pulled("Jan 01 00:00:01"), kubelet("Dec 31 23:59:59"), []],
    ["the kubelet's error after a success", pulled("02"), kubelet("03"), ["refused by the proxy"]],
    ["one error in both", failed("02", denied), kubelet("02"), ["refused by the proxy"]],
    [
      "another image that does not exist",
      failed("02", unpack(`failed to resolve reference "${other}": ${other}: not found`, other), other),
      "",
      [],
    ],
    [
      "another image's newer error",
      failed("02", denied) + failed("03", unpack("unexpected EOF", other), other),
      "",
      ["refused by the proxy", "connection cut"],
    ],
  ])("%s", ([, runtimes, kubelets, left]) => {
    const journals = [runtimes, kubelets].map((text) => ({ source: "the journal", text }));
    const { logged, errors } = errorsOfJournals(journals, image);
    expect(errors.map(({ innermost }) => innermost)).toEqual(left);
    expect(logged).toBe(errors[0]);
  });

  test("a failed start is quoted by systemd's reason, if that is of the same start", () => {
    const quoted = (text) => errorsOfJournals([{ source: "the journal", text }]).logged?.message;
    expect(quoted(notExecuted + exit)).toBe("containerd.service: Control process exited, code=exited, status=203/EXEC");
    expect(quoted(notExecuted + at("01", "systemd[1]", "Starting x") + exit)).toContain("Failed with result");
  });

  test("a credential provider's error counts beside the pull's", () => {
    const { errors } = errorsOfLog({ source: "log.txt", text: saved("credential-provider/log.txt") });
    expect(errors).toMatchObject([
      { kind: "registry-unauthorized", source: "log.txt:2" },
      { message: expect.stringMatching(/^Failed getting credential.*exit status 1$/), source: "log.txt:1" },
    ]);
  });
});
