# One image for every service. Build it from the repository's root: docker build -f infra/Dockerfile .
ARG NODE_IMAGE=node:24-trixie-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts && node scripts/build.mjs

FROM ${NODE_IMAGE}
# A policy with no `image` runs with this image's programs. Name here what your repositories need besides Node, such as "python3 make".
ARG EXTRA_PACKAGES=""
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git git-lfs openssh-client \
    skopeo strace umoci ${EXTRA_PACKAGES} \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /var/lib/veto /keys /secrets /forge
COPY --from=build /src/package.json /opt/veto/package.json
COPY --from=build /src/dist /opt/veto/dist
RUN chmod +x /opt/veto/dist/veto.js && ln -s /opt/veto/dist/veto.js /usr/local/bin/veto
ENV VETO_DATA=/var/lib/veto
# The user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
ENTRYPOINT ["veto"]
CMD ["--help"]
