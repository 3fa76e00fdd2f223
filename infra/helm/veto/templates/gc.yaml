{{- with .Values.gc }}
{{- if .enabled }}
{{- $args := list "gc" "--logs-days" (toString .logsDays) }}
{{- with .manifestsDays }}{{ $args = concat $args (list "--manifests-days" (toString .)) }}{{ end }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "veto.name" $ }}-gc
  labels: {{ include "veto.labels" $ | nindent 4 }}
spec:
  schedule: {{ .schedule | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        metadata:
          labels: {{ include "veto.labels" $ | nindent 12 }}
            app.kubernetes.io/component: gc
        spec:
          restartPolicy: Never
          {{- include "veto.pod" (dict "root" $ "name" "gc" "service" (dict "args" $args)) | nindent 10 }}
{{- end }}
{{- end }}
