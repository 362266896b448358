# The lab's internet: the Distribution registry. The test images are made from busybox, and sqop signs the Debian mirror.
ARG BASE
FROM ${BASE}
LABEL pullrig.image=registry
ARG SUITE

RUN sh /opt/pullrig/install-packages "$SUITE" docker-registry busybox-static sqop

COPY service.cjs /opt/pullrig/
# A service spends its time in system calls, so optimising its JavaScript would cost more CPU than it saves.
ENTRYPOINT ["node", "--no-opt", "--liftoff-only", "--single-threaded", "/opt/pullrig/service.cjs"]
