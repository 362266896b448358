# The default node with someone's own build of containerd. None of the packaged binaries stays to be mixed with it.
ARG BASE
FROM ${BASE}
LABEL pullrig.image=given
RUN rm -f /usr/bin/containerd /usr/bin/containerd-* /usr/bin/ctr
COPY bin/ /usr/bin/
