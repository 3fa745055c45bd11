FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# As a peer that is not optional, local mode's runtime outlasts the pruning.
RUN node scripts/build.js && npm pkg delete devDependencies.node-llama-cpp peerDependenciesMeta \
  && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
USER node
# Local models are kept here. A volume mounted on it takes this owner.
RUN mkdir -p /home/node/.cache/cotejo
# Every service answers /healthz, /readyz and /metrics here.
ENV COTEJO_MONITOR_HOST=0.0.0.0 COTEJO_MONITOR_PORT=9464
EXPOSE 8080 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD node -e "fetch('http://127.0.0.1:$COTEJO_MONITOR_PORT/readyz').then((r) => process.exit(r.ok ? 0 : 1))"
ENTRYPOINT ["node", "/app/dist/cli.js"]
