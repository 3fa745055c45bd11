# One container for each role. Scale any of them: docker compose up --scale researcher=4
name: cotejo

x-servers: &servers
  NATS_URL: nats://${NATS_USER:-cotejo}:${NATS_PASSWORD:?put NATS_PASSWORD in .env}@nats:4222
  MONGODB_URL: mongodb://cotejo:${MONGODB_PASSWORD:?put MONGODB_PASSWORD in .env}@mongodb/cotejo?authSource=admin
  COTEJO_SLOTS: ${COTEJO_SLOTS:-}
  COTEJO_LOG_LEVEL: ${COTEJO_LOG_LEVEL:-}
  HTTPS_PROXY: ${HTTPS_PROXY:-}
  HTTP_PROXY: ${HTTP_PROXY:-}
  NO_PROXY: ${NO_PROXY:-}
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
  OTEL_EXPORTER_OTLP_HEADERS: ${OTEL_EXPORTER_OTLP_HEADERS:-}

# Only the roles that call a model get the key.
x-provider: &provider
  ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
  ANTHROPIC_BASE_URL: ${ANTHROPIC_BASE_URL:-}
  ANTHROPIC_WORKSPACE_ID: ${ANTHROPIC_WORKSPACE_ID:-}
  COTEJO_INFERENCE_GEO: ${COTEJO_INFERENCE_GEO:-}
  COTEJO_MODEL: ${COTEJO_MODEL:-}
  COTEJO_JUDGE_MODEL: ${COTEJO_JUDGE_MODEL:-}
  COTEJO_DECIDER: ${COTEJO_DECIDER:-}
  TYPESAFE_API_KEY: ${TYPESAFE_API_KEY:-}

# The image has the health check: a role is healthy while its /readyz answers 200.
x-role: &role
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment: *servers
  depends_on:
    nats: { condition: service_healthy }
    mongodb: { condition: service_healthy }

services:
  nats:
    image: nats:2.14-alpine
    command: -js -sd /data -m 8222 --user ${NATS_USER:-cotejo} --pass ${NATS_PASSWORD}
    restart: unless-stopped
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["nats:/data"]
    healthcheck:
      test: wget -q --spider http://127.0.0.1:8222/healthz
      interval: 2s
      retries: 30

  mongodb:
    image: mongo:8.0
    restart: unless-stopped
    environment:
      # With the image's own value, mongod refuses to start on Linux 6.19 and later.
      GLIBC_TUNABLES: glibc.pthread.rseq=1
      MONGO_INITDB_ROOT_USERNAME: cotejo
      MONGO_INITDB_ROOT_PASSWORD: ${MONGODB_PASSWORD}
    volumes: ["mongodb:/data/db"]
    healthcheck:
      # By name, since during its first start mongod answers on loopback only.
      test: mongosh --quiet --host mongodb --eval 'db.runCommand({ping:1})'
      interval: 5s
      retries: 30

  gatekeeper:
    <<: *role
    command: serve gatekeeper
    environment:
      <<: *servers
      COTEJO_POLICY: /etc/cotejo/policy.json
    # In the short form, a bare file name would be taken for a named volume.
    volumes:
      - type: bind
        source: ${COTEJO_POLICY:-./examples/policy.json}
        target: /etc/cotejo/policy.json
        read_only: true

  researcher:
    <<: *role
    command: serve researcher
    environment:
      <<: [*servers, *provider]
      COTEJO_PLAN_MODEL: ${COTEJO_PLAN_MODEL:-}
      COTEJO_SUMMARY_MODEL: ${COTEJO_SUMMARY_MODEL:-}
      COTEJO_STREAM_IDLE_SECONDS: ${COTEJO_STREAM_IDLE_SECONDS:-}
      # A path in the container, so mount the file too.
      COTEJO_MCP_SERVERS: ${COTEJO_MCP_SERVERS:-}

  critic:
    <<: *role
    command: serve critic
    environment:
      <<: [*servers, *provider]
      COTEJO_JUDGE: ${COTEJO_JUDGE:-}
      COTEJO_CRITIC_STRICT: ${COTEJO_CRITIC_STRICT:-}
      COTEJO_CRITIC_FAST: ${COTEJO_CRITIC_FAST:-}
      COTEJO_LARGE_ENTAILMENT_MODEL: ${COTEJO_LARGE_ENTAILMENT_MODEL:-}
      COTEJO_ENTAILMENT_MODEL: ${COTEJO_ENTAILMENT_MODEL:-}
      COTEJO_ENGLISH_ENTAILMENT_MODEL: ${COTEJO_ENGLISH_ENTAILMENT_MODEL:-}
      COTEJO_LOCAL_MODELS: ${COTEJO_LOCAL_MODELS:-}
      HF_ENDPOINT: ${HF_ENDPOINT:-}
    volumes: ["models:/home/node/.cache/cotejo"]

  library:
    <<: *role
    command: serve library
    environment:
      <<: *servers
      TAVILY_API_KEY: ${TAVILY_API_KEY:-}
      BRAVE_API_KEY: ${BRAVE_API_KEY:-}
      SEARXNG_URL: ${SEARXNG_URL:-}
      COTEJO_WEB_SEARCH: ${COTEJO_WEB_SEARCH:-}
      COTEJO_WEB_SEARCH_URL: ${COTEJO_WEB_SEARCH_URL:-}
      COTEJO_WEB_ALLOW_HOSTS: ${COTEJO_WEB_ALLOW_HOSTS:-}
      COTEJO_WEB_CONTACT: ${COTEJO_WEB_CONTACT:-}
      COTEJO_LOCAL_MODELS: ${COTEJO_LOCAL_MODELS:-}
      COTEJO_EMBEDDING_MODEL: ${COTEJO_EMBEDDING_MODEL:-}
      COTEJO_RERANKING_MODEL: ${COTEJO_RERANKING_MODEL:-}
      COTEJO_READING_MODEL: ${COTEJO_READING_MODEL:-}
      HF_ENDPOINT: ${HF_ENDPOINT:-}
    volumes: ["models:/home/node/.cache/cotejo"]

  answerer:
    <<: *role
    command: serve answerer
    environment:
      <<: *servers
      COTEJO_LOCAL_MODELS: ${COTEJO_LOCAL_MODELS:-}
      COTEJO_ANSWER_MODEL: ${COTEJO_ANSWER_MODEL:-}
      COTEJO_ANSWER_THREADS: ${COTEJO_ANSWER_THREADS:-}
      HF_ENDPOINT: ${HF_ENDPOINT:-}
    volumes: ["models:/home/node/.cache/cotejo"]

  memory:
    <<: *role
    command: serve memory

  gateway:
    <<: *role
    command: serve gateway --host 0.0.0.0 --port 8080
    environment:
      <<: *servers
      COTEJO_HTTP_RATE: ${COTEJO_HTTP_RATE:-}
      COTEJO_HTTP_STREAMS: ${COTEJO_HTTP_STREAMS:-}
    ports: ["127.0.0.1:8080:8080"]

volumes:
  nats:
  mongodb:
  models:
