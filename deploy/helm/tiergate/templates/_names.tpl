{{/* Short enough for a StatefulSet's name with its suffix. */}}
{{- define "tiergate.name" -}}
{{ ternary .Release.Name (printf "%s-tiergate" .Release.Name) (contains "tiergate" .Release.Name) | trunc 44 | trimSuffix "-" }}
{{- end }}

{{/* On one line, for use between braces. */}}
{{- define "tiergate.labels" -}}
app.kubernetes.io/name: tiergate, app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}
