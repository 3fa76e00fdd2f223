# No rule counts rejections: a wave of bad changes is the fleet doing its job.
# Every producer and finalizer reports the same veto_queue_* gauges, so those are aggregated with max.
groups:
  - name: veto
    rules:
      - alert: VetoNoWorkers
        expr: |
          max by (queue) (veto_queue_tasks{queue=~"inspect|run", state="waiting"})
          unless sum by (queue) (veto_worker_slots) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: No worker takes tasks from the {{ $labels.queue }} queue.
          runbook: docs/how-to/runbook.md#vetonoworkers

      # A ticket, since a burst of slow or failing changes can cause it while nothing is broken.
      - alert: VetoBacklogAgeing
        expr: max by (queue) (veto_queue_oldest_age_seconds{queue=~"inspect|run|labelled"}) > 900
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: A task has waited in the {{ $labels.queue }} queue for over 15 minutes.
          runbook: docs/how-to/runbook.md#vetobacklogageing

      # Most of ten minutes, since a fetch that times out leaves a gap, and the first clone of a repository is slow too.
      - alert: VetoGitHostHangs
        expr: max(avg_over_time(clamp_max(veto_worker_slow_fetches, 1)[10m:1m])) > 0.65
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: Reviews are waiting for a git host that does not answer.
          runbook: docs/how-to/runbook.md#vetogithosthangs

      - alert: VetoFinalizerStuck
        expr: max(veto_queue_oldest_age_seconds{queue="finalize"}) > 120
        for: 3m
        labels: { severity: page }
        annotations:
          summary: Finished reviews are not being signed.
          runbook: docs/how-to/runbook.md#vetofinalizerstuck

      # Both a number and a share, so that neither one fault at night nor a few in a busy hour wakes anyone.
      - alert: VetoEnvironmentFaultsRising
        expr: |
          sum(increase(veto_reasons_total{owner="environment"}[15m])) >= 5
          and sum(increase(veto_reasons_total{owner="environment"}[15m])) > 0.1 * sum(increase(veto_reviews_total[15m]))
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Over a tenth of reviews end in a fault of the environment.
          runbook: docs/how-to/runbook.md#vetoenvironmentfaultsrising

      # The inner max: a service is cut off only when none of its instances gets through.
      - alert: VetoRedisDown
        expr: min(max by (service, dependency) (veto_dependency_up{dependency=~"redis|redis_space"})) == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: Redis is down, full or out of reach.
          runbook: docs/how-to/runbook.md#vetoredisdown

      - alert: VetoStoreDown
        expr: min(max by (service) (veto_dependency_up{dependency="store"})) == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: The store is down, full or out of reach.
          runbook: docs/how-to/runbook.md#vetostoredown

      # Also what fires when nothing at all is scraped, which would leave every other rule silent.
      - alert: VetoNoProducer
        expr: absent(veto_submissions_total)
        for: 2m
        labels: { severity: page }
        annotations:
          summary: No producer answers, so no task can be submitted.
          runbook: docs/how-to/runbook.md#vetonoproducer

      - alert: VetoInstanceImpaired
        expr: |
          veto_dependency_up == 0
          unless on (service, dependency) max by (service, dependency) (veto_dependency_up{dependency=~"redis|redis_space|store"}) == 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: The {{ $labels.service }} at {{ $labels.instance }} cannot use its {{ $labels.dependency }}.
          runbook: docs/how-to/runbook.md#vetoinstanceimpaired

      - alert: VetoMergeQueueStuck
        expr: |
          max(veto_merge_queue_oldest_age_seconds) > 3600
          unless sum(increase(veto_merge_queue_exits_total[1h])) > 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: Pull requests are queued, and none has left a merge queue for an hour.
          runbook: docs/how-to/runbook.md#vetomergequeuestuck

      - alert: VetoUntestedLanding
        expr: sum(increase(veto_merge_queue_exits_total{result="landed_untested"}[1h])) > 0
        labels: { severity: ticket }
        annotations:
          summary: A merge queue landed a tree that was not tested.
          runbook: docs/how-to/runbook.md#vetountestedlanding

      - alert: VetoForgeFailing
        expr: sum by (kind) (rate(veto_forge_errors_total[5m])) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Requests to {{ $labels.kind }} keep failing.
          runbook: docs/how-to/runbook.md#vetoforgefailing

      - alert: VetoWebhooksFailing
        expr: |
          sum(increase(veto_webhook_deliveries_total{result="failed"}[1h])) > 0
          or sum(increase(veto_webhook_deliveries_total{result="retried"}[15m])) >= 20
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: Outgoing webhooks are not being delivered.
          runbook: docs/how-to/runbook.md#vetowebhooksfailing

      - alert: VetoReuseWasWrong
        expr: sum(increase(veto_reuse_audits_total{result="differs"}[1h])) > 0
        labels: { severity: ticket }
        annotations:
          summary: A whole run contradicted a reused result, and reuse is now off for that repository.
          runbook: docs/how-to/runbook.md#vetoreusewaswrong
