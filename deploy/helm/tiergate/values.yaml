# Required: an image built from deploy/Dockerfile, with its tag or digest.
image: ""
imagePullSecrets: []

# A Secret that you create, with the keys GITHUB_APP_ID, GITHUB_PRIVATE_KEY,
# GITHUB_WEBHOOK_SECRET, OPENAI_API_KEY if the model needs one, and either
# REDIS_PASSWORD (letters and digits) or, without the bundled Redis, REDIS_URL.
secretName: tiergate

# Any other variable of `tiergate serve --help`, such as TIERGATE_MODEL.
settings:
  TIERGATE_LOG_FORMAT: json

# The pods that take webhooks. They also review, unless there are worker pods.
replicas: 2
workerReplicas: 0

resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 2Gi}
# Keep this above TIERGATE_DRAIN plus ten seconds.
terminationGracePeriodSeconds: 40
nodeSelector: {}
tolerations: []

# With a host, /webhook alone is exposed there.
ingress:
  host: ""
  className: ""
  tlsSecretName: ""
  annotations: {}

# The dashboard and the metrics listen on each pod's loopback, for `kubectl port-forward`.
# With expose, they get the pod port "metrics" and a Service, and the Secret needs
# TIERGATE_ADMIN_TOKEN. It may also hold TIERGATE_METRICS_TOKEN, for a scraper.
admin:
  expose: false
  port: 8081
  # For the Service, such as those that your Prometheus looks for.
  annotations: {}

redis:
  enabled: true
  image: redis:7.4-alpine
  storage: 2Gi
  storageClassName: ""
  resources:
    requests: {cpu: 50m, memory: 256Mi}
