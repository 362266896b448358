#!/bin/sh
# Packs the files that decide how containerd pulls images, for `pullrig repro`.
#
#   sudo sh collect.sh [ARCHIVE]
#
# It changes nothing and sends nothing. It writes one temporary folder, which it removes, and the archive.
# Passwords and other secrets are masked, and private keys are left out.
# For a node whose disk is mounted elsewhere, set PULLRIG_ROOT to that folder.
set -u
export LC_ALL=C
umask 077
root=${PULLRIG_ROOT:-}
archive=${1:-pullrig-$(date +%Y%m%d-%H%M%S).tar.gz}
say() { printf '%s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }

case $archive in -*) fail "Usage: sudo sh collect.sh [ARCHIVE]" ;; esac
[ ! -e "$archive" ] || fail "$archive exists already. Give another name."
[ "$(id -u)" = 0 ] || say "Not root: some files, the journal and the daemon's variables may be missing. Run it with sudo."
work=$(mktemp -d) || fail "Cannot make a temporary folder. Set TMPDIR to one that can be written."
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
top=$work/node
notes=$top/.pullrig
mkdir -p "$notes"

cat >"$work/mask.awk" <<'AWK'
BEGIN {
  hex = "[0-9A-Fa-f]"; hex2 = hex hex; hex4 = hex2 hex2; byte = "[\200-\277]"
  escape = "%(" hex2 "|[0-9A-Za-z])|\\\\(x" hex2 "|u" hex4 "|U" hex4 hex4 "|[0-7][0-7][0-7]|[abfnrstv])"
  wide = "[\302-\337]" byte "|[\340-\357]" byte byte "|[\360-\364]" byte byte byte "|[\200-\377]"
  split("\377 \303\251 \342\202\254 \360\235\221\245", standIn, " ")
  secret = "token|secret|pass|pwd|key|signature|credential"
}
# After a match: sets `before` and `found`, and returns what follows them.
function take(rest) { before = substr(rest, 1, RSTART - 1); found = substr(rest, RSTART, RLENGTH); return substr(rest, RSTART + RLENGTH) }
function crossed(text) { gsub(/[0-9A-Za-z]/, "x", text); return text }

# Keeps the length, the punctuation, and the escapes of URLs and of systemd.
function mask(text,   done) {
  while (match(text, escape "|" wide)) {
    text = take(text)
    done = done crossed(before) (found ~ /^[%\\]/ ? found : standIn[length(found)])
  }
  return done crossed(text)
}
# From the first colon to the last @ that starts no digest.
function login(text,   colon, at) {
  colon = index(text, ":")
  for (at = length(text); colon && at > colon; at--)
    if (substr(text, at, 1) == "@" && substr(text, at, 8) !~ /^@sha(256|512):/)
      return substr(text, 1, colon) mask(substr(text, colon + 1, at - colon - 1)) substr(text, at)
  return text
}
function logins(text, isUrl,   done, end) {
  if (!index(text, "@")) return text
  # At the start of a URL, a password may hold spaces.
  if (isUrl && text ~ "^[^:/ \t,[]+:[^ \t:]" && text !~ /^[^:]+:[0-9]+([^0-9A-Za-z@ \t][^@ \t]*)?[ \t]/ &&
      match(text, /@([0-9A-Za-z-]+[.:]|\[)[^ \t]*/)) {
    end = RSTART + RLENGTH; done = login(substr(text, 1, end - 1)); text = substr(text, end)
  }
  while (match(text, /[^ \t]+/)) { text = take(text); done = done before; done = done login(found) }
  return done text
}
function passwords(text,   done, isUrl, start) {
  if (!index(text, "@")) return text
  while (match(tolower(text), /_proxy=|https?:\/\/|socks5h?:\/\//)) {
    text = take(text); start = found
    done = done logins(before, isUrl) start; isUrl = 1
  }
  return done logins(text, isUrl)
}
# Masks what follows each match of `start`, as far as `value` goes.
function after(start, value, text,   done) {
  while (match(tolower(text), start)) {
    text = take(text); done = done before found
    if (match(text, "^" value)) { text = take(text); done = done mask(found) }
  }
  return done text
}
# Keeps the names of all variables, and the values of those that bear on a pull.
function variables(text,   done, name) {
  text = "\n" text
  while (match(text, /[ \t\n][^ \t0-9A-Za-z_=]*(export[ \t]+)?[A-Za-z_][0-9A-Za-z_-]*[ \t]*=/)) {
    text = take(text); name = found
    done = done (hidden ? mask(before) : before) name
    name = tolower(name)
    if (name ~ /environment[ \t]*=/) text = "\n" text
    hidden = name ~ secret || (name !~ /proxy|https?_|ssl_cert|godebug|environment[ \t]*=/ && text !~ /^["']?(--config|-c)[ =]/)
  }
  done = done (hidden ? mask(text) : text)
  gsub(/\n/, "", done)
  return done
}
function toml(text,   lower) {
  lower = tolower(text)
  if (lower ~ /^[ \t#]*\[+[a-z]/) { inSecrets = lower ~ /\.["']?(auth|headers?)["']?[ \t]*\]/; hidden = 0; return text }
  if (lower !~ /^[ \t#]*["']?[a-z][0-9a-z_.\/"'-]*[ \t]*=[ \t]*[^ \t="']*[^=]/) return hidden ? mask(text) : text
  hidden = inSecrets ? match(lower, /=/) : match(lower, /(auth|header|password|token|secret|access_key)[0-9a-z_."'-]*[ \t]*=/)
  if (!hidden) return text
  text = take(text); lower = before found
  return lower after("^[^\"']*[\"']", ".*", text)
}
function blank(text) { return text ~ /\r$/ ? "\r" : "" }

# `goesOn`: the text continues the one before, after a backslash or in a very long line.
function clean(text,   lower) {
  if (goesOn && !hidden && !inKey && !dropped && length(text) > 60000 && !index(text, "=") && !index(text, "@")) return text
  if (match(text, /-----BEGIN [A-Z0-9 ]*PRIVATE KEY/)) { inKey = text !~ /-----END [A-Z0-9 ]*PRIVATE KEY/; text = substr(text, 1, RSTART - 1) blank(text) }
  else if (inKey) { inKey = text !~ /-----END /; return blank(text) }
  if (kind == "certificate") {
    if (text ~ /-----BEGIN (TRUSTED )?CERTIFICATE-----/) inCertificate = 1
    if (!inCertificate) return blank(text)
    inCertificate = text !~ /-----END /
    return text
  }
  lower = tolower(text)
  if (!goesOn) {
    setsVariables = kind ~ /environment|profile/ || lower ~ /environment[ \t]*=/ || kind == "unit" && text ~ /^[ \t#]*(export )?[A-Z][0-9A-Z_]+=/
    if (kind != "toml" && (kind != "environment" || lower ~ /^[ \t]*[#;[]|^[^=]*_proxy/)) hidden = 0
    dropped = kind == "profile" && lower !~ /proxy/ || kind == "other" && lower !~ /^[^0-9a-z]*(\[[a-z]*\]|[a-z]*environment|(export )?[a-z]*_proxy)/
  }
  if (dropped) return blank(text)
  text = passwords(text)
  if (setsVariables) text = variables(text)
  if (kind == "toml") text = toml(text)
  # containerd logs its whole config, logins included.
  if (kind == "journal") text = after("cri plugin[^{]*[{]", ".*", text)
  # systemd splits an unquoted password at a space: the daemon gets one half, and the journal the other.
  if (kind == "journal") text = after("ignoring: ", "[^ :=]*@", text)
  if (kind == "running environment") text = after("=https?://[^]:/@ []*:", "[^0-9@][^@]*$", text)
  return after("(" secret ")[a-z_]*=[\\\\\"']*|--[a-z-]*(token|password|secret) +[\"']?|(basic|bearer) ", "[^ \t\"'&]+", text)
}
# \036 stands for NUL. UTF-16 is cleaned without them, and they are put back where they were.
function emit(text, end,   plain, cleaned, done, at) {
  plain = text
  if (index(text, "\036")) gsub("\036", "", plain)
  cleaned = clean(plain)
  if (length(plain) < length(text) && kind != "certificate") {
    if (length(cleaned) != length(plain)) { cleaned = plain; gsub(/[^\r]/, " ", cleaned) }
    for (at = 1; match(text, "[^\036]+"); at += length(found)) { text = take(text); done = done before substr(cleaned, at, length(found)) }
    cleaned = done text
  }
  printf "%s%s", cleaned, end
  goesOn = end == "" || substr(plain, length(plain) - 1) ~ /\\\r?$/
}
# \037 stands for a line's end. A very long line goes out in parts, cut far from any name or password.
{
  count = split($0, lines, "\037")
  for (i = 1; i < count; i++) { emit(pending lines[i], "\n"); pending = "" }
  pending = pending lines[count]; size = length(pending)
  if (size > 65536 && (substr(pending, size - 4096) !~ /[@=]/ || size > 4194304)) {
    emit(substr(pending, 1, size - 2048), ""); pending = substr(pending, size - 2047)
  }
}
END { emit(pending, "") }
AWK

# A failure in the middle of a pipeline would otherwise leave an empty file that looks true.
must() { "$@" || : >"$work/failed"; }
# Enough of a file to search, since a line can be hundreds of megabytes long.
start_of() { head -c 1048576 "$1" | tr -d '\000\r'; }

# clean KIND: masks standard input.
clean() {
  must tr '\000\n\036\037' '\036\037??' | must fold -b -w 10000 | must awk -v kind="$1" -f "$work/mask.awk"
}

# pack KIND FILE...: copies each file once. A link to /dev/null, which masks a unit, becomes an empty file.
pack() {
  kind=$1; shift
  for file; do
    path=${file#"$root"}
    case $path in */../* | [!/]*) continue ;; esac
    [ ! -e "$top$path" ] || continue
    [ -f "$file" ] || [ "$(readlink "$file")" = /dev/null ] || continue
    [ -r "$file" ] || { say "Cannot read $path, so it is left out."; continue; }
    mkdir -p "$top${path%/*}"
    clean "$kind" <"$file" | tr '\036' '\000' >"$top$path" || : >"$work/failed"
    printf '%s\n' "$path" >>"$work/packed"
  done
}
pack_if_proxy() {
  wanted=$1; shift
  for candidate; do
    if [ -f "$candidate" ] && start_of "$candidate" | grep -qi _proxy; then pack "$wanted" "$candidate"; fi
  done
}
# pack_named KIND: packs the paths and patterns on standard input.
pack_named() {
  while IFS= read -r pattern; do
    case $pattern in /*) ;; *) continue ;; esac
    # shellcheck disable=SC2086 # The pattern is meant to expand.
    (IFS=; pack "$1" "$root"$pattern)
  done
}
# The start of each line of the files packed so far whose path matches.
packed_lines() {
  grep -E "$1" "$work/packed" | while IFS= read -r name; do start_of "$top$name" | cut -b -4096; echo; done
}
quoted() { grep -oE "\"[^\"]+\"|'[^']+'" | tr -d "\"'"; }
: >"$work/packed"

for folder in /etc /run /usr/local/lib /usr/lib /lib; do
  [ ! -L "$root$folder" ] || continue
  systemd=$root$folder/systemd
  pack unit "$systemd"/system/containerd.service "$systemd"/system/containerd.service.d/* \
    "$systemd"/system/containerd.service.d/.[!.]* "$systemd"/system.control/containerd.service.d/* "$systemd"/system/service.d/*
  pack_if_proxy environment "$systemd"/system/*.env
  pack_if_proxy other "$systemd"/system/*.service "$systemd"/system/*/*.conf "$systemd"/system/containerd*/* \
    "$systemd"/system/containerd* "$systemd"/system.conf "$systemd"/system.conf.d/*
  pack other "$systemd"/system/k3s*.service "$systemd"/system/rke2*.service
done
packed_lines '/systemd/' | sed -n 's/[[:space:]]*$//; s/%[Np]/containerd/g; s/^[[:space:]]*EnvironmentFile[[:space:]]*=[[:space:]"-]*//p' |
  tr -d '"' >"$work/named"
pack_named environment <"$work/named"
pack environment "$root"/etc/environment "$root"/etc/default/containerd "$root"/etc/sysconfig/containerd \
  "$root"/etc/default/k3s* "$root"/etc/sysconfig/k3s* "$root"/etc/default/rke2* "$root"/etc/sysconfig/rke2* \
  "$root"/var/snap/microk8s/current/args/containerd-env
pack_if_proxy profile "$root"/etc/profile "$root"/etc/profile.d/* "$root"/etc/bash.bashrc "$root"/etc/bashrc \
  "$root"/root/.profile "$root"/root/.bash_profile "$root"/root/.bashrc

pack toml "$root"/etc/containerd/config.toml "$root"/etc/containerd/conf.d/*.toml
packed_lines 'containerd|/service\.d/' | sed -nE "s/^(.*containerd[[:space:]].*|[[:space:]]*|.*=[\"']?)(--?config|-c)[ =]+[\"']?([^ \"']+).*/\\3/p" >"$work/named"
pack_named toml <"$work/named"
# Imports may import in turn, and are relative to the file that names them.
for _ in 1 2 3; do
  grep '\.toml$' "$work/packed" | while IFS= read -r config; do
    awk '/^[ \t]*imports[ \t]*=/, /\][ \t\r]*(#.*)?$/' "$top$config" | quoted | while IFS= read -r import; do
      case $import in /*) printf '%s\n' "$import" ;; *) printf '%s\n' "${config%/*}/${import#./}" ;; esac
    done
  done >"$work/named"
  pack_named toml <"$work/named"
done
{
  printf '%s\n' /etc/containerd/certs.d /etc/docker/certs.d /var/snap/microk8s/current/args/certs.d
  packed_lines '\.toml$' | grep -E '^[[:space:]]*config_path' | quoted | tr : '\n'
} >"$work/folders"
sed 's|/*$|/*/*.toml|' "$work/folders" | pack_named toml
{
  sed 's|/*$|/*/*.crt|' "$work/folders"
  packed_lines '\.toml$' | grep -E '^[[:space:]]*ca(_file)?[[:space:]]*=' | quoted
  packed_lines . | sed -n "s/.*SSL_CERT_FILE=[\"']*\\([^ \"']*\\).*/\\1/p"
  printf '%s\n' '/usr/local/share/ca-certificates/*' '/usr/local/share/ca-certificates/*/*' '/etc/pki/ca-trust/source/anchors/*' '/etc/pki/trust/anchors/*'
} | grep -v '\.key$' >"$work/named"
pack_named certificate <"$work/named"
pack plain "$root"/etc/hosts

# In clock ticks since the boot.
started() { sed 's/.*) //' "/proc/$1/stat" | cut -d ' ' -f 20; }
if [ -z "$root" ]; then
  pid=$(systemctl show -p MainPID containerd 2>/dev/null | cut -d = -f 2)
  # k3s, RKE2 and MicroK8s start a containerd of their own.
  [ "${pid:-0}" != 0 ] || pid=$(pidof -s containerd 2>/dev/null)
  if [ -z "$pid" ]; then
    say "containerd is not running."
  elif [ -r "/proc/$pid/environ" ]; then
    tr '\n\000' ' \n' <"/proc/$pid/environ" | grep -i '^[^=]*_proxy=' | clean "running environment" >"$notes/running-environment"
    ticks=$(($(started self) - $(started "$pid")))
    now=$(date +%s.%N)
    while IFS= read -r path; do
      printf '%s %s\n' "$(stat -L -c %.9Z "$path")" "$path"
    done <"$work/packed" | awk -v now="$now" -v ticks="$ticks" \
      '$1 + 0 > now - ticks / 100 + (now !~ /\.[0-9]/) { sub(/^[^ ]* /, ""); print }' >"$notes/changed-since-start"
  fi
  { containerd --version || "/proc/$pid/exe" --version; systemctl --version; } >"$notes/versions" 2>/dev/null
  journalctl --no-pager --all -n 2000 -u containerd -u 'k3s*' -u 'rke2*' -u snap.microk8s.daemon-containerd 2>/dev/null |
    clean journal >"$notes/journal"
fi

[ ! -e "$work/failed" ] || fail "Masking or copying failed, so no archive was made. Is $work full?"
tar -czf - -C "$work" node >"$archive" || { rm -f "$archive"; fail "Cannot write $archive."; }
sed 's/^/  /' "$work/packed"
printf 'Made %s with the files above, secrets masked. Look through it before you send it.\n' "$archive"
