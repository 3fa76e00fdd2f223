{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "veto.name" . }}
  labels: {{ merge (include "veto.labels" . | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {{ include "veto.selector" . | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      # Veto's metrics have a label `service` of their own.
      honorLabels: true
      relabelings:
        # The names that the alerts and the dashboard expect.
        - sourceLabels: [__meta_kubernetes_service_label_app_kubernetes_io_component]
          targetLabel: job
          replacement: veto-$1
        - { targetLabel: veto_release, replacement: {{ .Release.Name | quote }} }
{{- end }}
