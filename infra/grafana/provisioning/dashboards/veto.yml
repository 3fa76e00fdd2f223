apiVersion: 1
providers:
  - name: Veto
    type: file
    allowUiUpdates: false
    options: { path: /etc/grafana/dashboards }
