{{- if .Values.redis.enabled }}
{{- $name := printf "%s-redis" (include "tiergate.name" .) }}
{{- $labels := include "tiergate.labels" . -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: { {{ $labels }} }
spec:
  clusterIP: None
  selector: { {{ $labels }}, app.kubernetes.io/component: redis }
  ports:
    - {name: redis, port: 6379}
---
# Whoever can write to Redis can plant a review.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  labels: { {{ $labels }} }
spec:
  podSelector:
    matchLabels: { {{ $labels }}, app.kubernetes.io/component: redis }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { {{ $labels }} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: { {{ $labels }} }
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels: { {{ $labels }}, app.kubernetes.io/component: redis }
  template:
    metadata:
      labels: { {{ $labels }}, app.kubernetes.io/component: redis }
    spec:
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext: {runAsNonRoot: true, runAsUser: 999, runAsGroup: 999, fsGroup: 999, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: redis
          image: {{ quote .Values.redis.image }}
          # An acknowledged webhook exists only here, so no key may be evicted.
          args: [redis-server, --dir, /data, --appendonly, "yes", --appendfsync, everysec, --maxmemory-policy, noeviction, --requirepass, $(REDISCLI_AUTH)]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.secretName }}, key: REDIS_PASSWORD}
          ports:
            - {name: redis, containerPort: 6379}
          livenessProbe:
            tcpSocket: {port: redis}
          readinessProbe:
            exec: {command: [sh, -c, "redis-cli ping | grep -q PONG"]}
            periodSeconds: 5
          resources: {{ toJson .Values.redis.resources }}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.redis.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.redis.storage }}}
{{- end }}
