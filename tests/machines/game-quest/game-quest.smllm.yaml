id: game-quest
description: "Make a side quest 🔥 from pitch to playtest"
initial: pitch
meta:
  smllm: 1
  instance: { kind: quest, ref: { param: slug, pattern: "^[a-z]+(_[a-z]+)*$", description: "File name, e.g. ember_well" } }
  events:
    pitched: { description: "the designer likes it" }
    scripted: { description: "quest file + dialogue are saved" }
    tuned: { description: "numbers adjusted" }
    fun: { description: "playtesters enjoyed it" }
    notFun: { description: "playtesters didn't" }
    cut: { description: "the designer dropped it" }
states:
  pitch:
    entry: { type: prompt, params: { text: "Pitch three quests for the volcano zone. Fire giants, fire magic and friendly fire are all fair game. Designer picks one → fire pitched." } }
    on: { pitched: { target: script, actions: [{ type: setRef }] }, cut: shelved }
  script:
    on: { scripted: validate, cut: shelved }
  validate:
    always:
      - target: simulate
        guard:
          type: command
          params:
            cwd: content
            run: |
              quest="quests/$SMLLM_REF.json"
              items=$(jq -r '.rewards[].item' "$quest") || exit 1
              missing=0
              while IFS= read -r item; do
                [ -n "$item" ] || continue
                grep -qxF -- "$item" items.txt || { echo "there's no item '$item'"; missing=$((missing + 1)); }
              done <<EOF
              $items
              EOF
              exit $((missing > 0))
      - script
  simulate:
    always:
      - target: playtest
        guard:
          type: command
          params:
            timeoutSecs: 240
            cwd: content
            # bots should win 55-85% of the time
            run: seq 1 200 | xargs -I{} questsim --seed {} "quests/$SMLLM_REF.json" | awk '/^win/ { w++ } END { exit !(NR && w / NR >= .55 && w / NR <= .85) }'
      - { target: playtest, guard: { type: visits, params: { state: balance, atLeast: 5 } }, actions: { type: prompt, params: { text: "Bots still disagree after five passes; tell the playtesters." } } }
      - balance
  balance:
    entry: { type: prompt, params: { text: "Change ONE number: fire damage, fire resistance, rate of fire, or how often the archers fire arrows. Then fire tuned." } }
    on: { tuned: validate }
  playtest:
    entry: { type: prompt, params: { text: "Hand it to the playtesters & fire yield. Verdict in? Fire fun / notFun." } }
    on: { fun: shipped, notFun: script, cut: shelved }
  shipped: { type: final }
  shelved: { type: final }
