{{- range $name, $service := include "veto.services" . | fromYaml }}
{{- $fullName := printf "%s-%s" (include "veto.name" $) $name }}
{{- $selector := set (include "veto.selector" $ | fromYaml) "app.kubernetes.io/component" $name }}
{{- $labels := merge (include "veto.labels" $ | fromYaml) $selector }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $fullName }}
  labels: {{ toJson $labels }}
spec:
  {{- if not (and (eq $name "worker") $.Values.autoscaling.enabled) }}
  replicas: {{ (index $.Values $name).replicas }}
  {{- end }}
  selector: { matchLabels: {{ toJson $selector }} }
  template:
    metadata:
      labels: {{ toJson $labels }}
      annotations:
        checksum/secrets: {{ toJson $.Values.secrets | sha256sum | quote }}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: {{ toJson $selector }} }
      {{- include "veto.pod" (dict "root" $ "name" $name "service" $service) | nindent 6 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $fullName }}
  labels: {{ toJson $labels }}
spec:
  {{- if ne $name "producer" }}
  # Only Prometheus calls these, and it should also see one that is not ready.
  clusterIP: None
  publishNotReadyAddresses: true
  {{- end }}
  selector: {{ toJson $selector }}
  ports: [{ name: http, port: {{ $service.port }}, targetPort: http }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $fullName }}
  labels: {{ toJson $labels }}
spec:
  maxUnavailable: {{ ternary "25%" 1 (eq $name "worker") }}
  # An outage of Redis makes every pod unready, and must not also block the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: { matchLabels: {{ toJson $selector }} }
{{- end }}
