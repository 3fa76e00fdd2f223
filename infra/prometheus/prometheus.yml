global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# To deliver alerts, name your Alertmanager:
# alerting:
#   alertmanagers:
#     - static_configs: [{ targets: ["alertmanager:9093"] }]

# Docker answers a service's name with the address of each replica, so scaling needs no edit here.
scrape_configs:
  - job_name: veto-producer
    dns_sd_configs: [{ names: [producer], type: A, port: 7380, refresh_interval: 15s }]
  - job_name: veto-worker
    dns_sd_configs: [{ names: [worker], type: A, port: 7381, refresh_interval: 15s }]
  - job_name: veto-finalizer
    dns_sd_configs: [{ names: [finalizer], type: A, port: 7382, refresh_interval: 15s }]
  - job_name: veto-scanner
    dns_sd_configs: [{ names: [scanner], type: A, port: 7383, refresh_interval: 15s }]
  - job_name: veto-forge
    dns_sd_configs: [{ names: [forge], type: A, port: 7384, refresh_interval: 15s }]
