id: backfill
description: Recompute a range of daily partitions, under the orchestrator.
initial: scope
meta:
  smllm: 1
  instance: {kind: backfill}
  events:
    range-set:
      description: The days to recompute are known.
      params:
        type: object
        required: [first-day, last-day]
        properties:
          first-day: &day {type: string, pattern: '^20[0-9]{2}-[01][0-9]-[0-3][0-9]$', description: 'The first day, inclusive.'}
          last-day: {<<: *day, description: 'The last day, inclusive.'}
    cost-approved: {description: The user accepted the estimate.}
    batch-done: {source: host, description: One batch was written to staging.}
    batches-done: {source: host, description: The last batch was written to staging.}
    batch-failed:
      source: host
      params: {type: object, properties: {error: {type: json, description: The worker's error record.}}}
    continue: {description: The failed batch can run again.}
    abandon: {description: Leave the live table as it is.}
    swapped: {source: host}
    swap-failed: {source: host}
    reconciled: {description: Staging agrees with the source.}
states:
  scope:
    entry: {type: prompt, params: {text: 'Find the first and last bad day, and fire range-set.'}}
    on:
      range-set:
        - target: estimate
          guard:
            type: command
            params:
              run: awk 'BEGIN { exit !(ENVIRON["SMLLM_PARAM_FIRST_DAY"] <= ENVIRON["SMLLM_PARAM_LAST_DAY"]) }'
          actions:
            type: command
            params:
              run: |
                mkdir -p runs
                python3 - > "runs/$SMLLM_INSTANCE.days" <<'PY'
                import datetime as d, os
                a, b = (d.date.fromisoformat(os.environ[k]) for k in ("SMLLM_PARAM_FIRST_DAY", "SMLLM_PARAM_LAST_DAY"))
                for n in range((b - a).days + 1):  # the last day's included
                    print(a + d.timedelta(n))
                PY
        - actions: {type: prompt, params: {text: The days are the wrong way round. Fire range-set again.}}
  estimate:
    entry:
      - type: command
        params:
          timeoutSecs: 300
          run: xargs -n 1 sh -c 'pipeline estimate --day "$1"' _ < "runs/$SMLLM_INSTANCE.days" > "runs/$SMLLM_INSTANCE.cost"
      - {type: prompt, params: {text: 'Show the user the total from runs/, then fire yield. Fire cost-approved or abandon as they decide.'}}
    on: {cost-approved: running, abandon: abandoned}
  running:
    invoke: {src: runNextBatch, input: {size: 7, destination: staging}}
    entry:
      type: prompt
      params:
        text: >
          There is nothing for you to do here. The host will fire batch-done after each week of data,
          and it fires batches-done after the last. Never try to fire batch-failed yourself.
          Just fire yield.
    on:
      batch-done: {target: running, reenter: true}
      batches-done: reconcile
      batch-failed:
        - {target: abandoned, guard: {type: visits, params: {state: repair, atLeast: 5}}}
        - repair
  repair:
    entry: {type: prompt, params: {text: 'Read the error. Schedules that fire hourly may be holding the lock. Fire continue when it is mended, or abandon.'}}
    on: {continue: running, abandon: abandoned}
  reconcile:
    entry: {type: prompt, params: {text: 'Compare daily totals with the source. Fire reconciled if they agree within 0.1%; otherwise fire abandon.'}}
    on: {reconciled: swapping, abandon: abandoned}
  swapping:
    invoke: [{src: swapPartitions, input: {keepOldDays: 14}}]
    on: {swapped: done, swap-failed: reconcile}
  done: {type: final}
  abandoned: {type: final}
