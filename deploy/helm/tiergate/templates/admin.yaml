{{- if .Values.admin.expose }}
{{- $labels := include "tiergate.labels" . -}}
# Apart from the webhook's Service, so that exposing that one never exposes this.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "tiergate.name" . }}-admin
  labels: { {{ $labels }}, app.kubernetes.io/component: admin }
  annotations: {{ toJson .Values.admin.annotations }}
spec:
  # Of these pods, only the servers and workers have a port of that name.
  selector: { {{ $labels }} }
  # A pod that has lost Redis is not ready, and its metrics say why.
  publishNotReadyAddresses: true
  ports:
    - {name: metrics, port: {{ .Values.admin.port }}, targetPort: metrics}
{{- end }}
