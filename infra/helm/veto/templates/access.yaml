apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "veto.name" . }}
  labels: {{ include "veto.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
{{- if not .Values.secrets.existing }}
{{- range list "redis-url" "token" "signing-key" "secrets-key" "forge-key" }}
{{- $_ := required (printf "set secrets.existing, or secrets.values.%s" .) (index $.Values.secrets.values .) }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "veto.name" . }}
  labels: {{ include "veto.labels" . | nindent 4 }}
data:
  {{- range $key, $value := .Values.secrets.values }}
  {{ $key }}: {{ toString $value | b64enc | quote }}
  {{- end }}
{{- end }}
