# A machine for a host program. The agent plans a database migration as JSON,
# and the host rehearses it on a copy of the data.
id: migration
description: Plan a schema change that has passed a rehearsal.
initial: PLAN
meta:
  smllm: 1
  instance: { kind: migration }
  events:
    planned:
      description: The plan is complete.
      params:
        type: object
        properties:
          plan: { type: json, schema: schemas/plan.json, description: The steps in order. }
        required: [plan]
    rehearsalPassed: { source: host }
    rehearsalFailed:
      source: host
      params:
        type: object
        properties:
          log: { description: What the database said. }
        required: [log]
states:
  PLAN:
    entry:
      type: prompt
      params:
        text: >-
          Split the change into steps that each work with both the old and the new code.
          Give each step its way back, then fire planned.
    on:
      planned: REHEARSE
  REHEARSE:
    invoke: { src: rehearse, input: { snapshot: nightly } }
    on:
      rehearsalPassed: READY
      rehearsalFailed:
        - { target: REJECTED, guard: { type: visits, params: { state: PLAN, atLeast: 4 } } }
        - target: PLAN
          actions: { type: prompt, params: { text: The rehearsal failed. Its log is in the params above. } }
  READY: { type: final }
  REJECTED: { type: final }
