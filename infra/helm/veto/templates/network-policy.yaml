{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "veto.name" $ }}
  labels: {{ include "veto.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{ include "veto.selector" $ | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 7380 }]
      {{- with .clients }}
      from: {{ toJson . }}
      {{- end }}
    {{- /* A rule with no peers would admit everyone. */}}
    {{- with .monitoring }}
    - ports: [{ port: http }]
      from: {{ toJson . }}
    {{- end }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    # The cluster and a cloud's metadata service are left out, in case a command ever escapes its sandbox.
    - ports: [{ port: 22 }, { port: 80 }, { port: 443 }]
      to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: { cidr: "2000::/3" }
    {{- range .egress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
