# A node, or the user's own image, with more Debian packages or without containerd.
ARG BASE
FROM ${BASE}
LABEL pullrig.image=own-packages
USER 0
SHELL ["/bin/sh", "-c"]

# The binaries and the unit may be no package's. runc stays if something else needs it.
ARG REMOVE_CONTAINERD
RUN [ -z "$REMOVE_CONTAINERD" ] || { dpkg --purge containerd && { dpkg --purge runc || :; } \
 && rm -rf /usr/bin/containerd* /usr/bin/ctr /etc/containerd \
 && find /etc/systemd/system /lib/systemd/system/ -name containerd.service -delete; }

COPY install-packages list-boot-hooks /opt/pullrig/
ARG PACKAGES
# Without Pattern-Only, apt takes a name that it does not know for a regular expression.
RUN sh /opt/pullrig/list-boot-hooks >/opt/pullrig/boot-hooks; [ -z "$PACKAGES" ] || { \
 grep -qsx ID=debian /etc/os-release || { echo "pullrig: not Debian"; exit 1; }; . /etc/os-release; \
 sh /opt/pullrig/install-packages "$VERSION_CODENAME" --no-remove -o APT::Cmd::Pattern-Only=true $PACKAGES; }

# A node shares the host's kernel, so nothing that the packages brought runs at boot, but for systemd and the runtime.
ARG UNIT
RUN dpkg -L systemd 2>/dev/null | sed 's|^/usr/lib/|/lib/|' | grep -v system-generators >>/opt/pullrig/boot-hooks; \
 sh /opt/pullrig/list-boot-hooks | grep -vxFf /opt/pullrig/boot-hooks | xargs -d '\n' rm -f \
 && rm -f /var/lib/dbus/machine-id && : >/etc/machine-id \
 && { [ -z "$UNIT" ] || systemctl enable "$UNIT"; }
