# On-call runbook. Mitigate first, understand later.
id: incident
description: Take a production incident from the page to the postmortem.
initial: PAGED
meta:
  smllm: 1
  instance:
    kind: incident
    ref: { param: incidentId, description: The number on the page., pattern: '^INC-[0-9]{4,6}$' }
  events:
    acknowledged:
      description: The page is real and you are taking it.
      params:
        type: object
        required: [severity, service]
        properties:
          severity: { enum: [sev1, sev2, sev3], description: How badly customers are hurt. }
          service: { pattern: '^[a-z][a-z0-9-]{1,40}$', description: The deployment's name. }
    falseAlarm: { description: The alert fired but nothing is wrong. }
    rollBack:
      description: The incident lead agreed to undo the last deploy.
      params:
        type: object
        required: [service]
        properties:
          service: { pattern: '^[a-z][a-z0-9-]{1,40}$', description: The deployment to roll back. }
    mitigated: { description: Something other than a rollback stopped the damage. }
    stable: { description: The graphs have been flat for fifteen minutes. }
    unstable: { description: The errors are back. }
    handedOver: { description: The second line confirmed that they own the incident. }
    written: { description: The postmortem draft is saved. }
  sharedActions:
    - states: [MITIGATE, WATCH, ESCALATE, POSTMORTEM]
      position: before
      entry:
        type: command
        params:
          run: |
            # The timeline's only writer is this action, so it's safe to append.
            dir="incidents/$SMLLM_INSTANCE"
            mkdir -p "$dir" &&
              printf '%s\t%s -> %s\t%s\n' "$(date -u +%FT%TZ)" "${SMLLM_FROM:-idle}" "$SMLLM_STATE" "$SMLLM_EVENT" >> "$dir/timeline.tsv"
states:
  PAGED:
    on:
      acknowledged:
        target: MITIGATE
        actions:
          - setRef
          - type: command
            params:
              run: |
                case "$SMLLM_PARAM_SEVERITY" in
                  sev1) channel=everyone ;;
                  sev2|sev3) channel=oncall ;;
                esac
                jq -n --arg id "${SMLLM_PARAM_INCIDENT_ID#INC-}" --arg svc "$SMLLM_PARAM_SERVICE" \
                  '{text: "Incident \($id) is open on \($svc)"}' | opsctl announce --channel "$channel"
      falseAlarm: DISMISSED
  MITIGATE:
    entry: { type: prompt, params: { file: prompts/mitigate.md } }
    on:
      rollBack:
        target: WATCH
        actions:
          type: command
          params:
            run: kubectl rollout undo "deployment/$SMLLM_PARAM_SERVICE" && kubectl rollout status --timeout=4m "deployment/$SMLLM_PARAM_SERVICE"
            timeoutSecs: 300
      mitigated: WATCH
  WATCH:
    entry:
      type: prompt
      params:
        text: >-
          Watch the error rate for fifteen minutes. If the same alerts fire again, fire unstable
          at once. Do not fire stable on one good data point; fire it when the whole window is clean.
    on:
      stable:
        - target: POSTMORTEM
          guard: { type: command, params: { run: "opsctl alerts --json | jq -e 'all(.[]; .state != \"firing\")'" } }
        - actions: { type: prompt, params: { text: Some alerts still fire. Keep watching. } }
      unstable:
        - { target: ESCALATE, guard: { type: visits, params: { state: MITIGATE, atLeast: 3 } } }
        - MITIGATE
  ESCALATE:
    entry: { type: prompt, params: { text: "Three attempts have not held. Ask the user to page the second line, and fire yield. Once they have taken over, fire handedOver." } }
    on: { handedOver: POSTMORTEM }
  POSTMORTEM:
    meta: { entryPoint: true }
    entry: { type: prompt, params: { text: "Draft a blameless postmortem from the timeline. Say which alerts should fire earlier next time. Then fire `written`." } }
    on: { written: CLOSED }
  QUESTION:
    meta: { fallback: true }
    entry: { type: prompt, params: { text: "Answer in two sentences, because the fire is still burning. Then fire resume." } }
  DISMISSED: { type: final }
  CLOSED: { type: final }
