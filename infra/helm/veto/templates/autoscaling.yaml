{{- with .Values.autoscaling }}
{{- if .enabled }}
{{- $server := required "autoscaling.prometheus must be the address of a Prometheus that scrapes the producers" .prometheus }}
{{- $fleet := printf "namespace=%q,veto_release=%q" $.Release.Namespace $.Release.Name }}
{{- $sandboxed := ternary "run" "run|labelled" (empty $.Values.worker.labels) }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "veto.name" $ }}-worker
  labels: {{ include "veto.labels" $ | nindent 4 }}
spec:
  scaleTargetRef: { name: {{ include "veto.name" $ }}-worker }
  minReplicaCount: {{ .minWorkers }}
  maxReplicaCount: {{ .maxWorkers }}
  pollingInterval: 10
  cooldownPeriod: {{ .idleSeconds }}
  fallback: { failureThreshold: 3, replicas: {{ max 1 $.Values.worker.replicas }} }
  advanced:
    horizontalPodAutoscalerConfig:
      behavior: { scaleDown: { stabilizationWindowSeconds: {{ min .idleSeconds 3600 }} } }
  triggers:
    {{- range $queues, $perWorker := dict $sandboxed $.Values.worker.concurrency "inspect" 10000 }}
    - type: prometheus
      metadata:
        serverAddress: {{ $server | quote }}
        # Tasks that workers hold count too, so a worker is not taken for idle during a long review.
        query: {{ printf "sum(max by (queue, state) (veto_queue_tasks{%s,queue=~%q}))" $fleet $queues | quote }}
        threshold: {{ $perWorker | quote }}
        # No answer means that nothing is scraped, and not that the queues are empty.
        ignoreNullValues: "false"
    {{- end }}
{{- end }}
{{- end }}
