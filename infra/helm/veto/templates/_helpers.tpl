{{/* Short enough for a CronJob's name, with room for the longest suffix. */}}
{{- define "veto.name" -}}
{{- ternary .Release.Name (printf "%s-veto" .Release.Name) (contains "veto" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{- define "veto.selector" -}}
app.kubernetes.io/name: veto
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "veto.labels" -}}
{{ include "veto.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* What each long-running service runs, and which of the secret's keys it gets beside Redis's and the store's. */}}
{{- define "veto.services" -}}
producer: { args: [producer], port: 7380, token: true, keys: { VETO_SECRETS_KEY: secrets-key, VETO_FORGE_KEY: forge-key } }
worker: { args: [worker, --concurrency, {{ .Values.worker.concurrency | quote }}], port: 7381, keys: { VETO_SECRETS_KEY: secrets-key } }
finalizer: { args: [finalizer], port: 7382, keys: { VETO_SIGNING_KEY: signing-key } }
{{- if .Values.forge.replicas }}
forge: { args: [forge, serve], port: 7384, keys: { VETO_SECRETS_KEY: secrets-key, VETO_FORGE_KEY: forge-key } }
{{- end }}
{{- end -}}

{{/* A pod's spec, but for its restartPolicy. Takes root, name, and service: an entry of veto.services. */}}
{{- define "veto.pod" -}}
{{- $values := .root.Values -}}
{{- $own := index $values .name -}}
{{- $isWorker := eq .name "worker" -}}
{{- $secret := default (include "veto.name" .root) $values.secrets.existing -}}
{{- $drain := ternary $values.worker.drainSeconds 30 $isWorker | int -}}
{{- if not (hasPrefix "s3://" $values.store) }}{{ fail "store must be s3://BUCKET/PREFIX, since pods share no folder" }}{{ end -}}
{{- if not $values.allowedRepos }}{{ fail "allowedRepos must name the repositories that may be fetched" }}{{ end -}}
{{- $env := dict "VETO_STORE" $values.store "VETO_ALLOWED_REPOS" (join "," $values.allowedRepos) "VETO_ALLOWED_IMAGES" (join "," $values.allowedImages) -}}
{{- if $isWorker -}}
{{- $env = merge $env (dict "VETO_NETWORK" $own.network "VETO_BOOTSTRAP_HOSTS" (join "," $own.bootstrapHosts) "VETO_CACHE_GB" $own.cacheGb "VETO_WORKER_LABELS" (join "," $own.labels)) -}}
{{- end -}}
{{- $env = mergeOverwrite $env $values.env (default dict $own.env) (dict "VETO_DRAIN_S" $drain) -}}
{{- range $variable, $key := .service.keys }}{{ $_ := set $env $variable (printf "/keys/%s" $key) }}{{ end -}}
{{- $fromSecret := dict "VETO_REDIS_URL" "redis-url" "AWS_ACCESS_KEY_ID" "aws-access-key-id" "AWS_SECRET_ACCESS_KEY" "aws-secret-access-key" -}}
{{- if .service.token }}{{ $_ := set $fromSecret "VETO_TOKEN" "token" }}{{ end -}}
serviceAccountName: {{ include "veto.name" .root }}
automountServiceAccountToken: false
# A Service named like this chart would otherwise set variables that start with VETO_.
enableServiceLinks: false
# The pause container then reaps what git leaves behind.
shareProcessNamespace: true
terminationGracePeriodSeconds: {{ add $drain 15 }}
{{- if $isWorker }}
hostUsers: false
{{- end }}
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
{{- with $values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- with $own.nodeSelector }}
nodeSelector: {{ toJson . }}
{{- end }}
{{- with $own.tolerations }}
tolerations: {{ toJson . }}
{{- end }}
containers:
  - name: {{ .name }}
    image: {{ printf "%s:%s" (required "image.repository must name your build of the image" $values.image.repository) (default .root.Chart.AppVersion $values.image.tag | toString) | quote }}
    {{- if .service.port }}
    args: {{ concat .service.args (list "--host" "0.0.0.0" "--port" (toString .service.port)) | toJson }}
    ports: [{ name: http, containerPort: {{ .service.port }} }]
    startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 60 }
    livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 10, failureThreshold: 6 }
    readinessProbe: { httpGet: { path: /readyz, port: http }, periodSeconds: 5, timeoutSeconds: 5 }
    {{- else }}
    args: {{ toJson .service.args }}
    {{- end }}
    {{- if eq .name "producer" }}
    # Requests keep arriving for a moment after a pod has left its Service.
    lifecycle: { preStop: { sleep: { seconds: 5 } } }
    {{- end }}
    env:
      {{- range $variable, $value := $env }}
      {{- /* toString would write a large number with an exponent. */}}
      - { name: {{ $variable | quote }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }} }
      {{- end }}
      {{- range $variable, $key := $fromSecret }}
      - name: {{ $variable }}
        valueFrom: { secretKeyRef: { name: {{ $secret | quote }}, key: {{ $key }}, optional: {{ hasPrefix "aws-" $key }} } }
      {{- end }}
    {{- with $own.resources }}
    resources: {{ toJson . }}
    {{- end }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: { drop: [ALL] }
      {{- if $isWorker }}
      # bubblewrap makes namespaces and mounts, which the default profiles forbid, and a fresh /proc.
      procMount: Unmasked
      seccompProfile: { type: Unconfined }
      appArmorProfile: { type: Unconfined }
      {{- else }}
      seccompProfile: { type: RuntimeDefault }
      {{- end }}
    volumeMounts:
      - { name: data, mountPath: /var/lib/veto }
      - { name: tmp, mountPath: /tmp }
      {{- if .service.keys }}
      - { name: keys, mountPath: /keys, readOnly: true }
      {{- end }}
      {{- range $own.volumeMounts }}
      - {{ toJson . }}
      {{- end }}
volumes:
  - { name: data, emptyDir: {} }
  - { name: tmp, emptyDir: {} }
  {{- with .service.keys }}
  - name: keys
    secret:
      secretName: {{ $secret | quote }}
      # 0440: readable through fsGroup.
      defaultMode: 288
      items:
        {{- range . }}
        - { key: {{ . }}, path: {{ . }} }
        {{- end }}
  {{- end }}
  {{- range $own.volumes }}
  - {{ toJson . }}
  {{- end }}
{{- end -}}
