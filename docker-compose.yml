# The whole fleet on one Docker host. docs/how-to/deploying.md has the steps and the reasons.
name: veto

x-common: &common
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  cap_drop: [ALL]
  logging: { driver: local }

x-veto: &veto
  <<: *common
  build: { context: ., dockerfile: infra/Dockerfile }
  init: true
  read_only: true
  tmpfs: [/tmp]
  networks: [fleet]
  # Longer than VETO_DRAIN_S, so that a worker hands its tasks back before it is killed.
  stop_grace_period: 45s
  depends_on:
    redis: { condition: service_healthy }
    store: { condition: service_healthy }

x-store-credentials: &store-credentials
  AWS_ACCESS_KEY_ID: veto
  AWS_SECRET_ACCESS_KEY: ${VETO_STORE_SECRET:?run infra/make-env.sh}

x-settings: &settings
  <<: *store-credentials
  AWS_ENDPOINT_URL: http://store:8333
  VETO_STORE: s3://veto/fleet
  VETO_REDIS_URL: redis://:${VETO_REDIS_PASSWORD:?run infra/make-env.sh}@redis:6379
  VETO_ALLOWED_REPOS: ${VETO_ALLOWED_REPOS:?name in .env the repositories that may be fetched}
  VETO_ALLOWED_IMAGES: ${VETO_ALLOWED_IMAGES:-}
  VETO_SECRETS_KEY: /secrets/secrets.key
  VETO_LOG_LEVEL: ${VETO_LOG_LEVEL:-info}

# Workers lack the key to the forges' tokens that can write.
x-forge-settings: &forge-settings
  VETO_FORGE_KEY: /forge/forge.key
  VETO_PUBLIC_URL: ${VETO_PUBLIC_URL:-http://127.0.0.1:7380}
  VETO_ALLOWED_WEBHOOKS: ${VETO_ALLOWED_WEBHOOKS:-}

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

services:
  redis:
    <<: *common
    image: redis:8.8-alpine
    user: redis
    read_only: true
    command:
      - redis-server
      - --bind
      - 0.0.0.0
      - --port
      - "6379"
      - --dir
      - /data
      - --requirepass
      - ${VETO_REDIS_PASSWORD:?run infra/make-env.sh}
      # A task is on the disk before it is acknowledged, and a full Redis refuses new tasks rather than drop old ones.
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory
      - ${VETO_REDIS_MEMORY:-1gb}
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${VETO_REDIS_PASSWORD:?run infra/make-env.sh}
    volumes: ["redis:/data"]
    networks: [fleet]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  store:
    <<: *common
    image: chrislusf/seaweedfs:4.18
    # For the image's entry point, which takes over the volume and then gives up root.
    cap_add: [CHOWN, DAC_OVERRIDE, SETGID, SETUID]
    command:
      - server
      - -dir=/data
      # The master, the volume server and the filer ask for no credentials, so only S3 faces the network.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.port=9333
      - -volume.port=8080
      - -filer.port=8888
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
    environment: *store-credentials
    volumes: ["store:/data"]
    networks: [fleet]
    stop_grace_period: 30s
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO-, "http://127.0.0.1:8333/healthz"]

  producer:
    <<: *veto
    command: [producer, --host, 0.0.0.0, --port, "7380"]
    environment:
      <<: [*settings, *forge-settings]
      VETO_TOKEN: ${VETO_TOKEN:?run infra/make-env.sh}
    volumes: ["secrets:/secrets", "forge:/forge"]
    ports: ["127.0.0.1:7380:7380"]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:7380/readyz"]

  worker:
    <<: *veto
    command: [worker, --host, 0.0.0.0, --port, "7381", --concurrency, "${VETO_CONCURRENCY:-2}"]
    environment:
      <<: *settings
      VETO_NETWORK: ${VETO_NETWORK:-deny}
      VETO_BOOTSTRAP_HOSTS: ${VETO_BOOTSTRAP_HOSTS:-}
      VETO_CACHE_GB: ${VETO_CACHE_GB:-20}
    deploy:
      replicas: ${VETO_WORKERS:-2}
      resources:
        limits: { memory: "${VETO_WORKER_MEMORY:-10g}", pids: 4096 }
    # bubblewrap makes namespaces and mounts, which Docker's default profiles forbid, and a fresh /proc, which the
    # kernel refuses while parts of the container's own are masked. It needs no capability and no root.
    security_opt: ["no-new-privileges:true", seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    # A volume with no name, so that each replica has a cache of its own.
    volumes: [/var/lib/veto, "secrets:/secrets:ro"]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:7381/readyz"]

  finalizer:
    <<: *veto
    command: [finalizer, --host, 0.0.0.0, --port, "7382"]
    environment:
      <<: *settings
      VETO_SIGNING_KEY: /keys/${VETO_KEY_FILE:-signing.pem}
    volumes: ["keys:/keys"]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:7382/readyz"]

  forge:
    <<: *veto
    command: [forge, serve, --host, 0.0.0.0, --port, "7384"]
    environment:
      <<: [*settings, *forge-settings]
    # The volume with no name holds the clones in which it makes the commits that land.
    volumes: [/var/lib/veto, "secrets:/secrets:ro", "forge:/forge:ro"]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:7384/readyz"]

  # It starts only when asked for, since its token has to be made by a fleet that is already running.
  scanner:
    <<: *veto
    profiles: [scanner]
    command: [scan, --every, "${VETO_SCAN_EVERY:-15m}", --submit, --host, 0.0.0.0, --port, "7383"]
    environment:
      VETO_URL: http://producer:7380
      VETO_TOKEN: ${VETO_SCANNER_TOKEN:-}
      VETO_LOG_LEVEL: ${VETO_LOG_LEVEL:-info}
    volumes: ["scanner:/var/lib/veto"]
    depends_on:
      producer: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:7383/readyz"]

  prometheus:
    <<: *common
    image: prom/prometheus:v3.5.0
    read_only: true
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --web.listen-address=0.0.0.0:9090
    volumes: ["./infra/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    networks: [fleet, dashboards]
    ports: ["127.0.0.1:9090:9090"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO-, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *common
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run infra/make-env.sh}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/veto.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    volumes:
      - ./infra/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./infra/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    networks: [dashboards]
    ports: ["127.0.0.1:3000:3000"]
    depends_on:
      prometheus: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO-, "http://127.0.0.1:3000/api/health"]

networks:
  fleet:
  dashboards:

volumes:
  redis:
  store:
  keys:
  secrets:
  forge:
  scanner:
  prometheus:
  grafana:
