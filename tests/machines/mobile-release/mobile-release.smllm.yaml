# The release train. Upper-case states wait for the agent; lower-case ones are automatic gates.
id: mobile-release
description: Ship one version of the app to both stores.
initial: PLAN
meta:
  smllm: 1
  instance:
    kind: release
    ref: { param: version, pattern: '^[0-9]+\.[0-9]+\.[0-9]+$', description: "The version, such as 4.12.0." }
  events:
    planned: { description: The version and its scope are agreed. }
    next: { description: This step is finished. }
    fixed: { description: The fix is committed on the release branch. }
    cancel: { description: The user called the release off. }
    passed: { description: The testers found no blocker. }
    failed: { description: The testers found a blocker. }
    go: { description: The release manager said go. }
    iosApproved: { description: The iOS store accepted the build. }
    iosRejected: { description: The iOS store refused the build. }
    androidApproved: { description: The Android store accepted the build. }
    androidRejected: { description: The Android store refused the build. }
    widen: { description: A day has passed and the user wants more traffic. }
    halt: { description: Stop the rollout now. }
  sharedActions:
    - states: [ROLLOUT_1, ROLLOUT_10, ROLLOUT_50]
      position: after
      entry:
        - type: command
          params: { run: 'releasectl rollout "$SMLLM_REF" --percent "${SMLLM_STATE#ROLLOUT_}"' }
        - type: prompt
          params: { file: rollout.md }
states:
  PLAN:
    entry: { type: prompt, params: { text: "Agree on the version and what is in it, then fire planned." } }
    on: { planned: { target: clean_tree, actions: setRef }, cancel: CANCELLED }
  clean_tree:
    always:
      - { target: cut_branch, guard: { type: command, params: { run: 'changes=$(git status --porcelain) && [ -z "$changes" ]' } } }
      - TIDY
  TIDY:
    entry: { type: prompt, params: { text: "Ask what to do with the uncommitted work, and discard none of it. Fire next when the tree is clean." } }
    on: { next: clean_tree, cancel: CANCELLED }
  cut_branch:
    always:
      - { target: BUMP, guard: { type: command, params: { run: 'b="release/${SMLLM_REF%.*}"; git switch "$b" 2>/dev/null || git switch -c "$b"' } } }
      - TIDY
  BUMP:
    entry: { type: prompt, params: { text: "Set the version in both projects, commit, and fire next." } }
    on: { next: NOTES }
  NOTES:
    entry: { type: prompt, params: { text: "Write the store notes for each locale in at most 500 characters, then fire next." } }
    on: { next: notes_fit }
  notes_fit:
    always:
      - target: lint
        guard:
          type: command
          params:
            run: |
              find store -name 'notes.txt' -exec sh -c '
                for f do
                  n=$(wc -m < "$f")
                  [ "$n" -le 500 ] || { echo "$f: $((n - 500)) too many"; exit 1; }
                done' sh {} +
      - NOTES
  lint:
    always:
      - { target: unit_tests, guard: { type: command, params: &slow { run: [make, lint], timeoutSecs: 2400 } } }
      - broken
  unit_tests:
    always:
      - { target: build_ios, guard: { type: command, params: { <<: *slow, run: [make, test] } } }
      - broken
  build_ios:
    always:
      - { target: build_android, guard: { type: command, params: { <<: *slow, run: [sh, -c, 'make ipa VERSION="$(printenv SMLLM_REF)"'] } } }
      - broken
  build_android:
    always:
      - { target: upload_beta, guard: { type: command, params: { <<: *slow, run: 'make aab VERSION="$SMLLM_REF"' } } }
      - broken
  upload_beta:
    always:
      - target: SMOKE
        guard:
          type: command
          params:
            <<: *slow
            run: for p in ios android; do releasectl upload --track beta --platform "$p" "$SMLLM_REF" || exit; done
      - broken
  broken:
    always:
      - { target: RETHINK, guard: { type: visits, params: { state: FIX, atLeast: 4 } } }
      - FIX
  FIX:
    entry: { type: prompt, params: { text: "Make the smallest fix for what failed, raise the build number, and fire fixed." } }
    on: { fixed: lint, cancel: CANCELLED }
  RETHINK:
    entry: { type: prompt, params: { text: "This train has needed many fixes. Ask the release manager, and fire go for one more or cancel to stop." } }
    on: { go: FIX, cancel: CANCELLED }
  SMOKE:
    entry: { type: prompt, params: { text: "Ask the testers to fire up the beta on a real phone and a Fire tablet. Reminders must fire while the app is closed. Fire passed or failed." } }
    on: { passed: ACCESSIBILITY, failed: broken }
  ACCESSIBILITY:
    entry: { type: prompt, params: { text: "Have the new screens tried with a screen reader, then fire passed or failed." } }
    on: { passed: PRIVACY, failed: broken }
  PRIVACY:
    entry: { type: prompt, params: { text: "Check that no analytics calls fire before consent. Fire passed if none does; otherwise, fire failed." } }
    on: { passed: SIGN_OFF, failed: broken }
  SIGN_OFF:
    entry: { type: prompt, params: { text: "Summarise the results and fire yield. Fire go only on the release manager's word. You will fire widen much later, once the stores have answered." } }
    on: { go: submit, cancel: CANCELLED }
  submit:
    always:
      - { target: IOS_REVIEW, guard: { type: command, params: { run: 'releasectl submit --hold "$SMLLM_REF"', timeoutSecs: 300 } } }
      - SIGN_OFF
  IOS_REVIEW:
    entry: &store { type: prompt, params: { text: "Wait for this store's answer, then fire the matching event." } }
    on: { iosApproved: ANDROID_REVIEW, iosRejected: broken }
  ANDROID_REVIEW:
    entry: *store
    on: { androidApproved: ROLLOUT_1, androidRejected: broken }
  ROLLOUT_1:
    on:
      widen:
        - target: ROLLOUT_10
          guard: &healthy
            type: command
            params:
              run: releasectl health "$SMLLM_REF" --json | jq -e --argjson min "${MIN_CRASH_FREE:-99.5}" '.crashFree >= $min'
        - HALTED
      halt: HALTED
  ROLLOUT_10:
    on: { widen: [{ target: ROLLOUT_50, guard: *healthy }, HALTED], halt: HALTED }
  ROLLOUT_50:
    on: { widen: [{ target: ANNOUNCE, guard: *healthy }, HALTED], halt: HALTED }
  HALTED:
    entry:
      - { type: command, params: { run: 'releasectl halt "$SMLLM_REF"' } }
      - { type: prompt, params: { text: "Confirm that the rollout stopped and find the crash. Fire fixed for a new build, or cancel." } }
    on: { fixed: lint, cancel: CANCELLED }
  ANNOUNCE:
    entry:
      - { type: command, params: { run: 'releasectl rollout "$SMLLM_REF" --percent 100 && { git rev-parse -q --verify "v$SMLLM_REF" || git tag -a "v$SMLLM_REF" -m "Release $SMLLM_REF"; }' } }
      - { type: prompt, params: { text: "Draft the announcement, open the merge back to main, and fire next." } }
    on: { next: SHIPPED }
  ASIDE:
    meta: { fallback: true }
    entry: { type: prompt, params: { text: "Deal with the request off the release branch, then fire resume." } }
  SHIPPED: { type: final }
  CANCELLED: { type: final }
