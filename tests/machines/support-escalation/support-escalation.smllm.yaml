id: support-escalation
description: Answer a ticket inside the help desk, and escalate it when we can't.
initial: new
meta:
  smllm: 1
  instance:
    kind: ticket
    ref: {param: ticket, pattern: '^[0-9]{5,9}$', description: The ticket number.}
  events:
    pause: {description: Set this ticket aside and take another.}
    triaged:
      description: You understand what the customer needs.
      params:
        type: object
        required: [ticket, tier]
        properties:
          ticket: {description: The number in the subject line.}
          tier: {enum: ['1', '2'], description: 2 for data loss or an outage.}
    reply:
      description: Send this answer to the customer.
      params: &message
        type: object
        required: [message]
        properties:
          message: {description: 'The whole text, ready to send.'}
    escalate: {description: Hand the ticket to engineering., params: *message}
    replied: {source: host, description: The customer wrote back.}
    satisfied: {source: host, description: The customer marked it solved.}
    timedOut: {source: host, description: The timer ran out.}
    engineerAnswered: {source: host}
states:
  new:
    entry: {type: prompt, params: {text: 'Read the whole thread. Customers who threaten to fire us are usually on their third contact, so check the history. Then fire triaged.'}}
    on:
      triaged: {target: route, actions: setRef}
  route:
    always:
      - {target: handoff, guard: {type: command, params: {run: '[ "$SMLLM_PARAM_TIER" = 2 ]'}}}
      - answering
  answering:
    entry: {type: prompt, params: {file: prompts/answering.txt}}
    meta:
      paramDescriptions:
        escalate: {message: 'A summary for engineers: steps, expected, actual.'}
    on:
      reply:
        target: waiting
        actions: {type: command, params: {run: 'printf %s "$SMLLM_PARAM_MESSAGE" | deskctl reply "$SMLLM_REF" --stdin'}}
      escalate: &escalate
        target: engineering
        actions: {type: command, params: {run: 'deskctl escalate "$SMLLM_REF" --note="$SMLLM_PARAM_MESSAGE"'}}
  waiting:
    invoke:
      - {src: watchInbox}
      - {src: timer, input: {hours: 120}}
    entry: {type: prompt, params: {text: 'Fire yield. The help desk will fire replied, satisfied or timedOut on its own.'}}
    on:
      replied:
        - {target: handoff, guard: {type: visits, params: {state: answering, atLeast: 4}}}
        - answering
      satisfied: solved
      timedOut: lapsed
  handoff:
    entry: {type: prompt, params: {text: 'This one needs an engineer. Sum up what was tried and fire escalate.'}}
    on: {escalate: *escalate}
  engineering:
    invoke: {src: timer, input: {hours: 24}}
    on:
      engineerAnswered: answering
      timedOut:
        target: engineering
        reenter: true
        actions: {type: command, params: {run: "deskctl nudge \"$SMLLM_REF\" --note \"It's been a day; any news?\""}}
  solved: {type: final}
  lapsed: {type: final}
