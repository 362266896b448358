import { expect, test } from "vitest";
import { Redactor } from "./redactor.js";

// «Text» must be masked and all else kept.
test.for([
  "docker login -u bob -p «hunter2» quay.io && mkdir -p /a",
  "podman login -p«hunter2» quay.io",
  "nerdctl login -p=«hunter2»; ssh -p 22 a",
  "helm registry login a.io \\\n  -u bob \\\n  -p '«a b;c»' \\\n  --insecure",
  "bash -c 'docker login -p «hunter2»' && echo 'done'",
  `ssh a "docker login --password '«hunter 2»'" && echo "done"`,
  'msg="ran docker login -p \\"«a b»\\" quay.io"',
  'command: ["docker", "login", "-p", "«hunter2»", "quay.io"]',
  '{"args":["--token","«abc.def»","--v=2"]}',
  "args:\n  - --token\n  - «abc.def»\n  - --v=2",
  "kubeadm join a:6443 --token «abc.def» --token-ttl 5m",
  "k3s agent '--token' \\\n '«abc»'",
  "tool --registry-password=«a1» --client-secret «b2» --api-key «c3»",
  "sshpass -p «hunter2» ssh -p 22 a",
  "htpasswd -Bbn bob «hunter2» > /auth/htpasswd",
  "skopeo copy --src-creds bob:«a» --dest-creds='bob:«b c»' x y",
  "curl -fsSu bob:«a» x; curl -ubob:«b» x; curl -U bob:«c» x; curl -u «key123»: x",
  'ctr image pull --user "bob:«a b»" quay.io/a',
  "echo «hunter2» | docker login -u bob --password-stdin quay.io",
  "echo hello; printf '%s\\n' \"«a|b c»\" |\n sudo docker login --password-stdin",
  "docker login --password-stdin <<< '«hunter2»'",
  "docker login --password-stdin a.io <<EOF\n«hunter2»\nEOF",
  "+ echo «hunter2»\n+ docker login --password-stdin\n+ echo done",
  "+ docker login --password-stdin\n+ echo «hunter2»\n+ echo done",
  "+ docker login -p '«it'\\''s»' a.io\n+ export 'GH_PAT=«a b»'",
  'X=«hunter2»\ndocker login -p "$X"',
  "GH_PAT=«a1» DOCKER_PWD='«b 2»' REGISTRY_PW=«c» PGPASSWORD=«d» SSHPASS=«e» TOKEN_2=«f»",
  "TOKEN=«'a b'cd» next",
  "SECRET_KEY_BASE=«abc» STRIPE_KEY=«def» PROXY_AUTH=«svc:pw» DB_PASSWORD_PROD=«ghi»",
  "registry_password: «hunter2»\naws_secret_access_key = «abc/def»\n  dockerPwd: '«a»'",
])("masks the secret in %j", (template) => {
  expect(new Redactor().redact(template.replace(/[«»]/g, ""))).toBe(template.replace(/«.*?»/g, "***"));
});

test.for([
  "mkdir -p /etc/containerd; ssh -p 22 login; ssh login -p 22; docker run -p 80:80 a; cp -p a b",
  "docker login a.io\nmkdir -p /a",
  "sshpass -f /a ssh -p 22 b",
  "PATH=/bin PWD=/root OLDPWD=/tmp PATTERN=a BYPASS=all SSH_ASKPASS=/a COMPAT=old KEYMAP=us PASS=0",
  "TOKEN_FILE=token SECRET_NAME=pull TLS_KEY=/a.key PUBLIC_KEY=abc REGISTRY_AUTH_FILE=a PasswordAuthentication=no",
  "tool --token-file /run/token --password-file a --key /a.key --no-password bob --token --verbose",
  "WARNING! Using --password via the CLI is insecure. Use --password-stdin.",
  'docker login -u "$USER" -p "$PASSWORD"; tool --token $(cat /a) --password "{{ vault }}"',
  "docker run -u 1000:1000 a; docker run --user $(id -u):$(id -g) a; date -u +%H:%M; journalctl -u containerd",
  "echo hello | tee a; cat /a | docker login --password-stdin",
  'pat="$1" TOKEN="" NAME="a" TOKEN_SEARCH="$ID"',
  "PASS: test-one\nautomountServiceAccountToken: false",
])("leaves %j alone", (text) => expect(new Redactor().redact(text)).toBe(text));

test.for([
  ["GH_PAT=hunter2; echo done", "hunter2"],
  ["docker login -p hun'ter 2'", "hunter 2"],
  ['docker login -p "hun\\$ter"', "hun$ter"],
  ["ExecStartPre=/bin/docker login -p hunter2", "hunter2"],
])("learns from %j what the program gets", ([script, secret]) => {
  const redactor = new Redactor();
  redactor.learnFrom(script);
  expect(redactor.redact(`saw ${secret}.`)).toBe("saw ***.");
});

test.for(["a b;c'd", "$ecret", "(x)|y&z"])("learns the whole word %j from a list of words", (secret) => {
  for (const words of [["docker", "login", "-p", secret], ["a", `--token=${secret}`], [`GH_PAT=${secret}`]]) {
    const redactor = new Redactor();
    redactor.learnFromWords(words);
    expect(redactor.redact(`saw ${secret}.`)).toBe("saw ***.");
  }
});

test("learns a variable of any name that a script uses as a password, and keeps the script", () => {
  const redactor = new Redactor();
  const script = 'echo "$WORD" | docker login --password-stdin a.io';
  redactor.learnFromWords(["bash", "-o", "pipefail", "-c", script]);
  redactor.learnFromWords(["WORD=hunter2", "OTHER=harmless"]);
  expect(redactor.redact(`hunter2 harmless\n${script}`)).toBe(`*** harmless\n${script}`);
});

test("learns a file of one word by its name", () => {
  const redactor = new Redactor();
  redactor.learnFromFile("/root/password.txt", "hunter2\n");
  redactor.learnFromFile("/etc/hostname", "worker-1\n");
  expect(redactor.redact("hunter2 worker-1")).toBe("*** worker-1");
});
