{{- $name := include "tiergate.name" . }}
{{- $labels := include "tiergate.labels" . -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: { {{ $labels }} }
spec:
  selector: { {{ $labels }}, app.kubernetes.io/component: server }
  ports:
    - {name: http, port: 80, targetPort: http}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: { {{ $labels }} }
spec:
  minAvailable: 1
  selector:
    matchLabels: { {{ $labels }}, app.kubernetes.io/component: server }
{{- end }}
{{- with .Values.ingress }}
{{- if .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels: { {{ $labels }} }
  annotations: {{ toJson .annotations }}
spec:
  {{- if .className }}
  ingressClassName: {{ quote .className }}
  {{- end }}
  {{- if .tlsSecretName }}
  tls:
    - {hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecretName }}}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /webhook
            pathType: Exact
            backend:
              service: {name: {{ $name }}, port: {name: http}}
{{- end }}
{{- end }}
