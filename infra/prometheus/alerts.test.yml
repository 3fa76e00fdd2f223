# promtool test rules infra/prometheus/alerts.test.yml
# Samples are a minute apart. `1x30` is 1 for half an hour, and `0+2x30` rises by 2 a minute.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: the last worker is gone, and two producers make one alert of it
    interval: 1m
    input_series:
      - series: veto_queue_tasks{instance="p1", queue="run", state="waiting"}
        values: 3x30
      - series: veto_queue_tasks{instance="p2", queue="run", state="waiting"}
        values: 3x30
      - series: veto_worker_slots{instance="w1", queue="run"}
        values: 2x9 stale
    alert_rule_test:
      - { alertname: VetoNoWorkers, eval_time: 14m, exp_alerts: [] }
      - alertname: VetoNoWorkers
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: page, queue: run }
            exp_annotations:
              summary: No worker takes tasks from the run queue.
              runbook: docs/how-to/runbook.md#vetonoworkers

  - name: workers that run but take no work count as none
    interval: 1m
    input_series:
      - series: veto_queue_tasks{instance="p1", queue="run", state="waiting"}
        values: 3x30
      - series: veto_worker_slots{instance="w1", queue="run"}
        values: 0x30
      - series: veto_worker_slots{instance="w1", queue="inspect"}
        values: 8x30
    alert_rule_test:
      - alertname: VetoNoWorkers
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: page, queue: run }
            exp_annotations:
              summary: No worker takes tasks from the run queue.
              runbook: docs/how-to/runbook.md#vetonoworkers

  - name: one worker of two is gone
    interval: 1m
    input_series:
      - series: veto_queue_tasks{instance="p1", queue="run", state="waiting"}
        values: 3x30
      - series: veto_worker_slots{instance="w1", queue="run"}
        values: 2x9 stale
      - series: veto_worker_slots{instance="w2", queue="run"}
        values: 2x30
    alert_rule_test:
      - { alertname: VetoNoWorkers, eval_time: 30m, exp_alerts: [] }

  - name: the oldest task keeps ageing
    interval: 1m
    input_series:
      - series: veto_queue_oldest_age_seconds{instance="p1", queue="run"}
        values: 0+60x40
      - series: veto_queue_oldest_age_seconds{instance="f1", queue="run"}
        values: 0+60x40
    alert_rule_test:
      - { alertname: VetoBacklogAgeing, eval_time: 25m, exp_alerts: [] }
      - alertname: VetoBacklogAgeing
        eval_time: 27m
        exp_alerts:
          - exp_labels: { severity: ticket, queue: run }
            exp_annotations:
              summary: A task has waited in the run queue for over 15 minutes.
              runbook: docs/how-to/runbook.md#vetobacklogageing

  - name: the ages that several processes report are not added up
    interval: 1m
    input_series:
      - series: veto_queue_oldest_age_seconds{instance="p1", queue="run"}
        values: 600x30
      - series: veto_queue_oldest_age_seconds{instance="p2", queue="run"}
        values: 600x30
      - series: veto_queue_oldest_age_seconds{instance="f1", queue="run"}
        values: 600x30
    alert_rule_test:
      - { alertname: VetoBacklogAgeing, eval_time: 30m, exp_alerts: [] }

  - name: a burst drains by itself
    interval: 1m
    input_series:
      - series: veto_queue_oldest_age_seconds{instance="p1", queue="run"}
        values: 0+60x20 0x20
    alert_rule_test:
      - { alertname: VetoBacklogAgeing, eval_time: 20m, exp_alerts: [] }
      - { alertname: VetoBacklogAgeing, eval_time: 27m, exp_alerts: [] }

  - name: reports wait to be signed
    interval: 1m
    input_series:
      - series: veto_queue_oldest_age_seconds{instance="p1", queue="finalize"}
        values: 0+60x40
    alert_rule_test:
      - { alertname: VetoFinalizerStuck, eval_time: 5m, exp_alerts: [] }
      - alertname: VetoFinalizerStuck
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: Finished reviews are not being signed.
              runbook: docs/how-to/runbook.md#vetofinalizerstuck
      - { alertname: VetoBacklogAgeing, eval_time: 40m, exp_alerts: [] }

  - name: a busy finalizer keeps up
    interval: 1m
    input_series:
      - series: veto_queue_oldest_age_seconds{instance="p1", queue="finalize"}
        values: 70x30
      - series: veto_queue_oldest_age_seconds{instance="f1", queue="finalize"}
        values: 70x30
    alert_rule_test:
      - { alertname: VetoFinalizerStuck, eval_time: 30m, exp_alerts: [] }

  - name: the git host goes away, as seen by two finalizers
    interval: 1m
    input_series:
      - series: veto_reasons_total{instance="f1", owner="environment", code="repo_unreachable"}
        values: 0x15 1+1x20
      - series: veto_reasons_total{instance="f2", owner="environment", code="repo_unreachable"}
        values: 0x15 1+1x20
      - series: veto_reviews_total{instance="f1", kind="commit", outcome="approved"}
        values: 0+2x15 30x20
      - series: veto_reviews_total{instance="f1", kind="commit", outcome="inconclusive"}
        values: 0x15 2+2x20
    alert_rule_test:
      - { alertname: VetoEnvironmentFaultsRising, eval_time: 15m, exp_alerts: [] }
      - alertname: VetoEnvironmentFaultsRising
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: Over a tenth of reviews end in a fault of the environment.
              runbook: docs/how-to/runbook.md#vetoenvironmentfaultsrising

  - name: two faults in a quiet night
    interval: 1m
    input_series:
      - series: veto_reasons_total{instance="f1", owner="environment", code="commit_missing"}
        values: 0x5 2x30
      - series: veto_reviews_total{instance="f1", kind="commit", outcome="inconclusive"}
        values: 0x5 2x30
    alert_rule_test:
      - { alertname: VetoEnvironmentFaultsRising, eval_time: 15m, exp_alerts: [] }

  - name: a few faults in a busy hour
    interval: 1m
    input_series:
      - series: veto_reasons_total{instance="f1", owner="environment", code="commit_missing"}
        values: 0+1x30
      - series: veto_reviews_total{instance="f1", kind="commit", outcome="inconclusive"}
        values: 0+1x30
      - series: veto_reviews_total{instance="f1", kind="commit", outcome="approved"}
        values: 0+50x30
    alert_rule_test:
      - { alertname: VetoEnvironmentFaultsRising, eval_time: 30m, exp_alerts: [] }

  - name: a finalizer's restart is no rise
    interval: 1m
    input_series:
      - series: veto_reasons_total{instance="f1", owner="environment", code="internal_error"}
        values: 500x15 0x15
      - series: veto_reviews_total{instance="f1", kind="commit", outcome="inconclusive"}
        values: 500x15 0x15
    alert_rule_test:
      - { alertname: VetoEnvironmentFaultsRising, eval_time: 25m, exp_alerts: [] }

  - name: Redis goes away, and makes one alert
    interval: 1m
    input_series:
      - series: veto_dependency_up{instance="p1", service="producer", dependency="redis"}
        values: 1x4 0x30
      - series: veto_dependency_up{instance="w1", service="worker", dependency="redis"}
        values: 1x4 0x30
    alert_rule_test:
      - { alertname: VetoRedisDown, eval_time: 6m, exp_alerts: [] }
      - alertname: VetoRedisDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: Redis is down, full or out of reach.
              runbook: docs/how-to/runbook.md#vetoredisdown
      - { alertname: VetoStoreDown, eval_time: 30m, exp_alerts: [] }
      - { alertname: VetoInstanceImpaired, eval_time: 30m, exp_alerts: [] }
      - { alertname: VetoNoWorkers, eval_time: 30m, exp_alerts: [] }

  - name: Redis restarts
    interval: 1m
    input_series:
      - series: veto_dependency_up{instance="p1", service="producer", dependency="redis"}
        values: 1x4 0 1x10
    alert_rule_test:
      - { alertname: VetoRedisDown, eval_time: 5m, exp_alerts: [] }
      - { alertname: VetoRedisDown, eval_time: 8m, exp_alerts: [] }

  - name: the store goes away, and makes one alert
    interval: 1m
    input_series:
      - series: veto_dependency_up{instance="p1", service="producer", dependency="store"}
        values: 1x4 0x30
      - series: veto_dependency_up{instance="w1", service="worker", dependency="store"}
        values: 1x4 0x30
    alert_rule_test:
      - { alertname: VetoStoreDown, eval_time: 6m, exp_alerts: [] }
      - alertname: VetoStoreDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: The store is down, full or out of reach.
              runbook: docs/how-to/runbook.md#vetostoredown
      - { alertname: VetoRedisDown, eval_time: 30m, exp_alerts: [] }
      - { alertname: VetoInstanceImpaired, eval_time: 30m, exp_alerts: [] }
      - { alertname: VetoNoWorkers, eval_time: 30m, exp_alerts: [] }

  - name: the store restarts
    interval: 1m
    input_series:
      - series: veto_dependency_up{instance="p1", service="producer", dependency="store"}
        values: 1x4 0 1x10
    alert_rule_test:
      - { alertname: VetoStoreDown, eval_time: 5m, exp_alerts: [] }
      - { alertname: VetoStoreDown, eval_time: 8m, exp_alerts: [] }

  - name: Redis answers, but is too full for new tasks
    interval: 1m
    input_series:
      - series: veto_dependency_up{instance="p1", service="producer", dependency="redis"}
        values: 1x30
      - series: veto_dependency_up{instance="p1", service="producer", dependency="redis_space"}
        values: 0x30
    alert_rule_test:
      - alertname: VetoRedisDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: Redis is down, full or out of reach.
              runbook: docs/how-to/runbook.md#vetoredisdown
      - { alertname: VetoInstanceImpaired, eval_time: 30m, exp_alerts: [] }

  - name: one worker of two is cut off from Redis
    interval: 1m
    input_series:
      - series: veto_dependency_up{instance="w1", service="worker", dependency="redis"}
        values: 0x30
      - series: veto_dependency_up{instance="w2", service="worker", dependency="redis"}
        values: 1x30
    alert_rule_test:
      - { alertname: VetoRedisDown, eval_time: 30m, exp_alerts: [] }
      - { alertname: VetoInstanceImpaired, eval_time: 9m, exp_alerts: [] }
      - alertname: VetoInstanceImpaired
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: ticket, service: worker, dependency: redis, instance: w1 }
            exp_annotations:
              summary: The worker at w1 cannot use its redis.
              runbook: docs/how-to/runbook.md#vetoinstanceimpaired

  - name: a worker's disk is full
    interval: 1m
    input_series:
      - series: veto_dependency_up{instance="w1", service="worker", dependency="disk"}
        values: 0x30
    alert_rule_test:
      - alertname: VetoInstanceImpaired
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: ticket, service: worker, dependency: disk, instance: w1 }
            exp_annotations:
              summary: The worker at w1 cannot use its disk.
              runbook: docs/how-to/runbook.md#vetoinstanceimpaired

  - name: the last producer is gone
    interval: 1m
    input_series:
      - series: veto_submissions_total{instance="p1", kind="commit"}
        values: 0x4 stale
      - series: veto_submissions_total{instance="p2", kind="commit"}
        values: 0x14 stale
    alert_rule_test:
      - { alertname: VetoNoProducer, eval_time: 14m, exp_alerts: [] }
      - alertname: VetoNoProducer
        eval_time: 18m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: No producer answers, so no task can be submitted.
              runbook: docs/how-to/runbook.md#vetonoproducer

  - name: a wave of bad changes pages nobody, even with the backlog that it brings
    interval: 1m
    input_series:
      - series: veto_submissions_total{instance="p1", kind="commit"}
        values: 0+120x30
      - series: veto_reviews_total{instance="f1", kind="commit", outcome="rejected"}
        values: 0+90x30
      - series: veto_reviews_total{instance="f1", kind="commit", outcome="inconclusive"}
        values: 0+10x30
      - series: veto_reasons_total{instance="f1", owner="change", code="tests_failed"}
        values: 0+70x30
      - series: veto_reasons_total{instance="f1", owner="reviewer", code="review_rejected"}
        values: 0+20x30
      - series: veto_reasons_total{instance="f1", owner="repository", code="base_broken"}
        values: 0+10x30
      - series: veto_reasons_total{instance="f1", owner="environment", code="internal_error"}
        values: 0x30
      - series: veto_queue_tasks{instance="p1", queue="run", state="waiting"}
        values: 0+20x30
      - series: veto_queue_oldest_age_seconds{instance="p1", queue="run"}
        values: 0+60x30
      - series: veto_queue_oldest_age_seconds{instance="p1", queue="finalize"}
        values: 1x30
      - series: veto_worker_slots{instance="w1", queue="run"}
        values: 8x30
      - series: veto_dependency_up{instance="p1", service="producer", dependency="redis"}
        values: 1x30
      - series: veto_dependency_up{instance="p1", service="producer", dependency="store"}
        values: 1x30
    promql_expr_test:
      - { expr: 'ALERTS{severity="page"}', eval_time: 30m, exp_samples: [] }

  - name: a long merge queue is fine while it moves, and is stuck an hour after its last exit
    interval: 1m
    input_series:
      - series: veto_merge_queue_oldest_age_seconds{instance="g1"}
        values: 0+60x200
      - series: veto_merge_queue_exits_total{instance="g1", result="landed"}
        values: 0+1x100 100x100
      - series: veto_merge_queue_exits_total{instance="g1", result="landed_untested"}
        values: 0x50 1x150
    alert_rule_test:
      - { alertname: VetoMergeQueueStuck, eval_time: 100m, exp_alerts: [] }
      - alertname: VetoMergeQueueStuck
        eval_time: 180m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Pull requests are queued, and none has left a merge queue for an hour.
              runbook: docs/how-to/runbook.md#vetomergequeuestuck
      - { alertname: VetoUntestedLanding, eval_time: 45m, exp_alerts: [] }
      - { alertname: VetoUntestedLanding, eval_time: 120m, exp_alerts: [] }
      - alertname: VetoUntestedLanding
        eval_time: 55m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: A merge queue landed a tree that was not tested.
              runbook: docs/how-to/runbook.md#vetountestedlanding

  - name: one failed request or delivery is no alert, and a run of them is
    interval: 1m
    input_series:
      - series: veto_forge_errors_total{instance="g1", kind="gitea"}
        values: 0x5 1x25 2+2x30
      - series: veto_webhook_deliveries_total{instance="g1", result="retried"}
        values: 0x5 3x25 3+5x30
      - series: veto_webhook_deliveries_total{instance="g1", result="failed"}
        values: 0x60
    alert_rule_test:
      - { alertname: VetoForgeFailing, eval_time: 28m, exp_alerts: [] }
      - alertname: VetoForgeFailing
        eval_time: 55m
        exp_alerts:
          - exp_labels: { severity: ticket, kind: gitea }
            exp_annotations:
              summary: Requests to gitea keep failing.
              runbook: docs/how-to/runbook.md#vetoforgefailing
      - { alertname: VetoWebhooksFailing, eval_time: 28m, exp_alerts: [] }
      - alertname: VetoWebhooksFailing
        eval_time: 55m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Outgoing webhooks are not being delivered.
              runbook: docs/how-to/runbook.md#vetowebhooksfailing

  - name: a git host hangs, and now and then a fetch times out
    interval: 1m
    input_series:
      - series: veto_worker_slow_fetches{instance="w1"}
        values: 0x10 2x3 0 2x3 0 2x10
      - series: veto_worker_slow_fetches{instance="w2"}
        values: 0x30
    alert_rule_test:
      - alertname: VetoGitHostHangs
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Reviews are waiting for a git host that does not answer.
              runbook: docs/how-to/runbook.md#vetogithosthangs

  - name: a large repository is cloned for the first time
    interval: 1m
    input_series:
      - series: veto_worker_slow_fetches{instance="w1"}
        values: 0x10 4x4 0x15
    alert_rule_test:
      - { alertname: VetoGitHostHangs, eval_time: 21m, exp_alerts: [] }

  - name: whole runs agree with reused results, until one differs
    interval: 1m
    input_series:
      - series: veto_reuse_audits_total{result="agrees"}
        values: 0+1x30
      - series: veto_reuse_audits_total{result="differs"}
        values: 0x20 1x10
    alert_rule_test:
      - { alertname: VetoReuseWasWrong, eval_time: 15m, exp_alerts: [] }
      - alertname: VetoReuseWasWrong
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: A whole run contradicted a reused result, and reuse is now off for that repository.
              runbook: docs/how-to/runbook.md#vetoreusewaswrong
