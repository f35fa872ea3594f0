FROM node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build
# What is not for development stays, and so does the optional Redis client.
RUN npm pkg delete devDependencies peerDependenciesMeta.@redis/client \
  && npm prune --ignore-scripts --no-audit \
  && rm -r dist/types

FROM node:24-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git openssh-client tini \
  && rm -rf /var/lib/apt/lists/*
RUN install -d -o node -g node /data
WORKDIR /opt/cuecard
COPY --from=build /src/package.json /src/cuecard.schema.json ./
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/dist dist
ENV NODE_ENV=production CUECARD_HTTP=true CUECARD_HOST=0.0.0.0 CUECARD_DATA=/data PORT=3000
# A mounted checkout belongs to another user, and git would refuse to read its history.
ENV GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0=/library
# By number, so that Kubernetes can tell that it is not root. It is the image's user "node".
USER 1000:1000
# The marketplace keeps its repositories in /tmp, which a read-only container must still be able to write.
VOLUME /data /tmp
EXPOSE 3000
HEALTHCHECK --start-period=60s CMD ["node", "-e", "fetch(`http://127.0.0.1:${Number(process.env.CUECARD_PORT) || process.env.PORT}/ready`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# tini reaps the processes that git leaves behind.
ENTRYPOINT ["tini", "--", "node", "/opt/cuecard/dist/cli.js"]
CMD ["serve", "/library"]
