id: research-survey
description: >-
  A scoping review: fix the question, search, screen, extract,
  and write up what the literature does and does not show.
initial: question
meta:
  smllm: 1
  instance:
    kind: survey
  events:
    framed:
      description: The question and the inclusion criteria are in protocol.md.
    searched:
      description: The hits are in hits.tsv, one a line, with the identifier first.
    include:
      description: This paper meets every criterion.
      params:
        type: object
        required: [paper]
        properties:
          paper:
            type: json
            description: The paper's identifier and design.
            schema:
              type: object
              required: [id, design]
              properties:
                id: {type: string, minLength: 1}
                design: {enum: [trial, cohort, model, review]}
                n: {type: [integer, "null"], default: null}
    exclude:
      description: This paper misses a criterion.
      params:
        type: object
        required: [paperID, why]
        properties:
          paperID: {pattern: '^\S+$', description: The identifier from hits.tsv.}
          why: {enum: [population, method, language, retracted], description: The first criterion missed.}
    screened:
      description: Every hit has a decision.
    gap:
      description: The references point to work that the search missed.
    synthesised:
      description: The write-up is complete.
states:
  question:
    entry:
      type: prompt
      params:
        text: >
          Narrow the topic until a paper could answer it. "Why do neurons fire?" is too wide;
          "do place cells fire differently in the dark?" will do. Write the criteria down before
          you search, and then fire framed.
    on:
      framed: search
  search:
    entry:
      type: prompt
      params:
        text: >
          Search with synonyms (cells that fire together, co-activation, synchrony), record each
          query, and fire searched. Later, while screening, you will fire include or exclude for each hit.
    exit:
      type: command
      params:
        run: touch hits.tsv && awk -F'\t' '!seen[tolower($1)]++' hits.tsv > hits.tmp && mv hits.tmp hits.tsv
    on:
      searched: screen
  screen:
    meta:
      entryPoint: true
    entry:
      type: prompt
      params:
        text: Fire include or exclude for each undecided hit. When none is left, fire screened.
    on:
      include:
        actions:
          type: command
          params:
            run: printf '%s\n' "$SMLLM_PARAM_PAPER" | jq -r '[.id, "in", .design] | @tsv' >> decisions.tsv
      exclude:
        actions:
          type: command
          params:
            run: printf '%s\tout\t%s\n' "$SMLLM_PARAM_PAPER_ID" "$SMLLM_PARAM_WHY" >> decisions.tsv
      screened:
        - target: synthesis
          guard:
            type: command
            params:
              run: |
                awk -F'\t' '
                  FILENAME == ARGV[1] { decided[$1]; next }
                  !($1 in decided)    { print "undecided: " $1; left++ }
                  END                 { exit (left > 0) }
                ' decisions.tsv hits.tsv
        - target: screen
          reenter: true
  synthesis:
    entry:
      type: prompt
      params:
        text: >
          Write by theme, citing only what you read. Say so where a result has come under fire.
          Fire gap if the search must widen, and otherwise fire synthesised.
    on:
      gap:
        - guard: {type: visits, params: {state: search, atLeast: 3}}
          actions: {type: prompt, params: {text: "Three searches are enough. List the gap as a limitation and fire synthesised."}}
        - target: search
      synthesised: complete
  complete:
    type: final
