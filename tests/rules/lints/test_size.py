"""Large machines are checked in full, without recursion."""

from collections import Counter

from smllm_core import check_text


def lints(states, events="{}"):
    lines = "".join(f"  {state}\n" for state in states)
    text = f"id: m\ninitial: S0\nmeta: {{ smllm: 1, events: {events} }}\nstates:\n{lines}  Z: {{ type: final }}\n"
    return Counter(found.rule for found in check_text(text).findings)


def test_a_param_reaches_the_end_of_a_long_chain():
    chain = [f"S{i}: {{ always: S{i + 1} }}" for i in range(1, 5000)]
    last = "S5000: { always: Z, entry: { type: command, params: { run: rm $SMLLM_PARAM_FILE } } }"
    events = "{ go: { params: { type: object, properties: { file: {} } } } }"
    assert lints(["S0: { on: { go: S1 } }", *chain, last], events) == {"LINT-5": 1, "LINT-23": 1, "LINT-30": 1}


def test_a_long_ring_is_one_trap():
    ring = [f"S{i}: {{ on: {{ go: S{i % 3000 + 1} }} }}" for i in range(1, 3001)]
    assert lints(["S0: { on: { go: S1, stop: Z } }", *ring]) == {"LINT-2": 1}


def test_each_stuck_counter_of_a_long_ring_is_found():
    state = "S{0}: {{ on: {{ stop: Z, go: [{{ target: S{1}, guard: {2} }}, S{0}] }} }}"
    guard = "{{ type: visits, params: {{ state: S{}, atLeast: 2 }} }}"
    assert lints(state.format(i, (i + 1) % 500, guard.format(i)) for i in range(500)) == {"LINT-3": 500}
