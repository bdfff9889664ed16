# Upgrade one dependency on a branch of its own. States with `always` run the
# checks without the agent; side questions go to the fallback state.
id: upgrade
description: Move one dependency to a newer version.
initial: STUDY
meta:
  smllm: 1
  instance:
    kind: package
    ref: { param: package, description: The package's name., pattern: "^[a-z0-9][a-z0-9._-]*$" }
  events:
    studied:
      description: You know what the new version changes.
      params:
        type: object
        properties:
          version: { description: The version to move to., pattern: '^[0-9]+(\.[0-9]+)*$' }
        required: [version]
    adapted:
      description: The code is ready for the checks.
    abandon:
      description: The upgrade costs more than it is worth.
      params:
        type: object
        properties:
          reason: { description: What stands in the way. }
        required: [reason]
  sharedActions:
    - states: [STUDY, ADAPT]
      position: after
      entry: { type: prompt, params: { text: Leave every other dependency as it is. } }
states:
  STUDY:
    entry: { type: prompt, params: { file: prompts/study.md } }
    on:
      studied:
        - target: ADAPT
          guard: { type: command, params: { run: 'git switch -c "upgrade/$SMLLM_PARAM_PACKAGE-$SMLLM_PARAM_VERSION"' } }
          actions: setRef
        - actions: { type: prompt, params: { text: The branch could not be made. Tell the user why. } }
      abandon: DROPPED
  # Its prompt is enter-ADAPT.md.
  ADAPT:
    on:
      adapted: TYPES
      abandon: DROPPED
  TYPES:
    always:
      - { target: TESTS, guard: { type: command, params: { run: [mypy, .], timeoutSecs: 300 } } }
      - target: ADAPT
        actions: { type: prompt, params: { text: The type check failed. } }
  TESTS:
    always:
      - { target: COMMIT, guard: { type: command, params: { run: [pytest, -q], timeoutSecs: 900 } } }
      - target: ADAPT
        actions: { type: prompt, params: { text: The tests failed. } }
  # A guard, since a failed action would stop nothing.
  COMMIT:
    always:
      - { target: UPGRADED, guard: { type: command, params: { run: 'git commit -am "Upgrade $SMLLM_REF"' } } }
      - target: ADAPT
        actions: { type: prompt, params: { text: The commit failed. } }
  ASIDE:
    meta: { fallback: true }
    entry: { type: prompt, params: { text: "Answer the question without changing any file, then fire resume." } }
  UPGRADED:
    type: final
  DROPPED:
    type: final
    entry: { type: prompt, params: { text: Tell the user why the old version stays. } }
