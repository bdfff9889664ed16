# Hunt down a test that fails now and then. The machine reruns the test itself,
# so the agent cannot declare it cured after one lucky pass.
id: flaky-test
description: Find out why a test fails at random, and cure it.
initial: REPRODUCE
meta:
  smllm: 1
  instance:
    kind: test
    ref:
      param: testId
      description: The pytest node id, such as tests/test_cart.py::test_total.
      pattern: '^[A-Za-z0-9_./-]+\.py::[A-Za-z0-9_:]+$'
  events:
    reproduced:
      description: You have seen the test fail.
      params:
        type: object
        properties:
          cause:
            description: Your best guess at the cause.
            enum: [timing, ordering, shared-state, network]
        required: [cause]
    stable:
      description: The test passed every time that you ran it.
    patched:
      description: You have changed the code or the test.
    advised:
      description: The user has told you what to try next.
    quarantine:
      description: The user wants the test skipped for now.
states:
  REPRODUCE:
    meta: { entryPoint: true }
    entry:
      type: prompt
      params:
        text: |
          Run the test 30 times, alone and with the rest of its file.
          Fire reproduced as soon as it fails, or fire stable if it never does.
    on:
      reproduced: { target: CURE, actions: setRef }
      stable: CLOSED
  CURE:
    entry: { type: prompt, params: { text: "Remove the cause. Add no retries and no sleeps. Then fire patched." } }
    on:
      patched:
        - target: CURED
          guard:
            type: command
            params:
              run: for run in $(seq 30); do pytest -q "$SMLLM_REF" || exit 1; done
              timeoutSecs: 900
        - target: ASK
          guard: { type: visits, params: { state: CURE, atLeast: 3 } }
        - { target: CURE, reenter: true }
  ASK:
    entry: { type: prompt, params: { text: "Three cures have failed. Tell the user what you tried, then fire yield." } }
    on:
      advised: CURE
      quarantine:
        target: CLOSED
        actions: { type: prompt, params: { text: "Mark the test as skipped, with the reason." } }
  CURED:
    type: final
    entry: { type: prompt, params: { text: Explain the cause in the commit message. } }
  CLOSED:
    type: final
