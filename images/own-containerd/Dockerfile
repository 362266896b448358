# The user's own image with the lab's containerd, unless it has one already.
ARG BASE
ARG NODE
FROM ${NODE} AS node
FROM ${BASE}
LABEL pullrig.image=own-containerd
COPY --from=node /usr/bin/containerd* /usr/bin/ctr /usr/sbin/runc /opt/pullrig/bin/
COPY --from=node /opt/pullrig/containerd.service /etc/containerd/config.toml /opt/pullrig/
COPY add-containerd /opt/pullrig/
RUN sh /opt/pullrig/add-containerd
