# docs/how-to/deploying.md explains these.
image:
  # Required: where you pushed the build of infra/Dockerfile.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullSecrets: []

# Required: s3://BUCKET/PREFIX.
store: ""
# Required: the prefixes of the repositories that may be fetched.
allowedRepos: []
# The prefixes of the images that a policy may name.
allowedImages: []
# Other settings, for every service. Such as AWS_REGION, AWS_ENDPOINT_URL or VETO_PUBLIC_URL.
env: {}

secrets:
  # A Secret of your own, with the keys below. Without it, the chart makes one from `values`.
  existing: ""
  # Required: redis-url, token, signing-key, secrets-key, forge-key. Optional: aws-access-key-id, aws-secret-access-key.
  values: {}

serviceAccount:
  # Such as the role that grants access to the bucket.
  annotations: {}

# Each service also takes env, resources, volumes, volumeMounts, nodeSelector and tolerations.
producer:
  replicas: 2
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }

finalizer:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }

# Reviews pull requests, and sends outgoing webhooks. 0 leaves it out.
forge:
  replicas: 1
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }

worker:
  # Not used while `autoscaling` is on.
  replicas: 2
  concurrency: 2
  # How long a worker that is told to stop may go on with its reviews. Keep it above your longest review.
  drainSeconds: 7200
  labels: []
  # `allow` lets a policy's bootstrap reach public addresses and the worker's registries.
  network: deny
  # The private hosts that it may reach too, as HOST or HOST:PORT. Add them to networkPolicy.egress as well.
  bootstrapHosts: []
  cacheGb: 20
  resources:
    requests: { cpu: "2", memory: 10Gi, ephemeral-storage: 40Gi }
    limits: { memory: 10Gi }

# Needs KEDA, and a Prometheus that scrapes the producers.
autoscaling:
  enabled: false
  prometheus: ""
  minWorkers: 0
  maxWorkers: 20
  # How long the queues stay empty before workers, and their caches, go.
  idleSeconds: 600

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}

# Runs `veto gc`.
gc:
  enabled: true
  schedule: "17 3 * * *"
  logsDays: 30
  # Without it, manifests are kept forever.
  manifestsDays: null

networkPolicy:
  enabled: true
  # Who may call the producers. Empty: anyone who can reach them.
  clients: []
  # Who may read the other services' metrics.
  monitoring:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: monitoring }
  # Every service may also reach DNS, and public addresses on the ports 22, 80 and 443. Add a private store or git host here.
  egress:
    - ports: [{ port: 6379 }, { port: 26379 }]
