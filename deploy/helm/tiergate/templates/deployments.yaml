{{- $name := include "tiergate.name" . }}
{{- $labels := include "tiergate.labels" . }}
{{- $sets := list (dict "component" "server" "role" "all" "replicas" .Values.replicas) }}
{{- if .Values.workerReplicas }}
{{- $sets = list (dict "component" "server" "role" "webhook" "replicas" .Values.replicas) (dict "component" "worker" "role" "worker" "replicas" .Values.workerReplicas) }}
{{- end }}
{{- range $sets }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-{{ .component }}
  labels: { {{ $labels }} }
spec:
  replicas: {{ .replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: { {{ $labels }}, app.kubernetes.io/component: {{ .component }} }
  template:
    metadata:
      labels: { {{ $labels }}, app.kubernetes.io/component: {{ .component }} }
    spec:
      automountServiceAccountToken: false
      # Service links would set variables that start with TIERGATE_.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ $.Values.terminationGracePeriodSeconds }}
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      nodeSelector: {{ toJson $.Values.nodeSelector }}
      tolerations: {{ toJson $.Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { {{ $labels }}, app.kubernetes.io/component: {{ .component }} }
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: tiergate
          image: {{ required "image is required: build deploy/Dockerfile and push it to your registry" $.Values.image | quote }}
          args: [serve]
          env:
            - {name: TIERGATE_ROLE, value: {{ .role }}}
            {{- $keys := list "GITHUB_APP_ID" "GITHUB_PRIVATE_KEY" "GITHUB_WEBHOOK_SECRET" (ternary "REDIS_PASSWORD" "REDIS_URL" $.Values.redis.enabled) }}
            {{- range $keys }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef: {name: {{ quote $.Values.secretName }}, key: {{ . }}}
            {{- end }}
            {{- if ne .role "webhook" }}
            - name: OPENAI_API_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote $.Values.secretName }}, key: OPENAI_API_KEY, optional: true}
            {{- end }}
            {{- if $.Values.redis.enabled }}
            - {name: REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@{{ $name }}-redis:6379"}
            {{- end }}
            - {name: TIERGATE_ADMIN_LISTEN, value: "{{ ternary "" "127.0.0.1" $.Values.admin.expose }}:{{ $.Values.admin.port }}"}
            {{- $tokens := list "TIERGATE_ADMIN_TOKEN" "TIERGATE_METRICS_TOKEN" }}
            {{- range $tokens }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef: {name: {{ quote $.Values.secretName }}, key: {{ . }}, optional: {{ not (and $.Values.admin.expose (eq . "TIERGATE_ADMIN_TOKEN")) }}}
            {{- end }}
            {{- range $key, $value := $.Values.settings }}
            {{- if has $key (concat $keys $tokens (list "TIERGATE_ADMIN_LISTEN" "OPENAI_API_KEY" "REDIS_URL" "TIERGATE_ROLE" "TIERGATE_LISTEN")) }}
            {{- fail (printf "settings.%s is the chart's to set, or belongs in the Secret" $key) }}
            {{- end }}
            {{- /* Printed plainly, a large number would come out as 5e+07. */}}
            - {name: {{ quote $key }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            {{- if $.Values.admin.expose }}
            - {name: metrics, containerPort: {{ $.Values.admin.port }}}
            {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # GitHub does not resend a webhook, so the pod listens until the Service has let go of it.
            preStop:
              exec: {command: [sleep, "5"]}
          resources: {{ toJson $.Values.resources }}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
{{- end }}
