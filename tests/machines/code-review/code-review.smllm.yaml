id: code-review
description: Review a pull request and leave one considered verdict.
initial: PICK

meta:
  smllm: 1
  instance:
    kind: pull request
    ref: { param: pr, pattern: "^[1-9][0-9]*$", description: "The pull request's number, without #." }
  events:
    picked: { description: You know which pull request to review. }
    note:
      description: Record one remark and keep reading.
      params:
        type: object
        required: [path, body]
        properties:
          path: { description: The file that the remark is about. }
          body: { description: "The remark, in Markdown." }
          weight: { enum: [nit, question, blocker], description: Leave it out for a nit. }
    read: { description: You have read every changed file. }
    approve: { description: Nothing blocks the merge. }
    request_changes: { description: At least one blocker stands. }
    pushed: { description: The author pushed new commits. }
    closed: { description: The author withdrew the change. }

states:
  PICK:
    entry: { type: prompt, params: { text: "Ask which pull request to review unless you were told, then fire picked." } }
    on:
      picked: { target: READ, actions: [setRef] }

  READ:
    entry:
      - type: command
        params:
          run: |
            mkdir -p .review
            : > ".review/$SMLLM_REF.md"   # last round's remarks are already posted
            gh pr diff "$SMLLM_REF" > ".review/$SMLLM_REF.diff"
    on:
      note:
        actions:
          type: command
          params:
            run: |
              printf -- '- **%s** `%s`: %s\n' "${SMLLM_PARAM_WEIGHT:-nit}" "$SMLLM_PARAM_PATH" "$SMLLM_PARAM_BODY" \
                >> ".review/$SMLLM_REF.md"
      read: VERDICT

  VERDICT:
    entry: { type: prompt, params: { text: "Show the user your remarks. With their go-ahead, fire either approve or request_changes." } }
    on:
      approve:
        - target: APPROVED
          guard:
            type: command
            params:
              run: '! grep -q "^- \*\*blocker" ".review/$SMLLM_REF.md" && gh pr review "$SMLLM_REF" --approve --body-file ".review/$SMLLM_REF.md"'
        - actions: { type: prompt, params: { text: "The approval did not go through. If you recorded a blocker, fire request_changes instead." } }
      request_changes:
        target: WAIT
        actions: { type: command, params: { run: 'gh pr review "$SMLLM_REF" --request-changes --body-file ".review/$SMLLM_REF.md"' } }

  WAIT:
    entry: { type: prompt, params: { text: "Fire pause to free the session. Back here later, fire pushed if there are new commits, or closed." } }
    on: { pushed: READ, closed: WITHDRAWN }

  APPROVED: { type: final }
  WITHDRAWN: { type: final }
