id: infra-change
description: Plan, approve and apply one infrastructure change.
initial: EDIT
meta:
    smllm: 1
    instance: {kind: change}
    events:
        plan: {description: The edit is ready to be planned.}
        replan: {description: The saved plan is stale; make a fresh one from the same code.}
        approve: {description: The user approved this very plan.}
        approveDestroy:
            description: The user approved a plan that deletes resources.
            params:
                type: object
                required: [confirmation]
                properties:
                    confirmation: {enum: [destroy], description: The word that the user typed.}
        rework: {description: The code must change.}
        verified: {description: The service behaves as intended.}
    sharedActions:
        -   states: [REVIEW, REVIEW_DESTROY]
            position: before
            entry: {type: prompt, params: {text: "Explain the saved plan in plain words, one resource a line, then fire yield."}}
states:
    EDIT:
        entry: {type: prompt, params: {text: "Edit the files in stack/. Never apply by hand. Fire plan when you are ready."}}
        on: {plan: PLANNING}
    PLANNING:
        always:
            -   target: CLASSIFY
                guard:
                    type: command
                    params:
                        cwd: stack
                        timeoutSecs: 900
                        run: >-
                            tofu fmt -check &&
                            tofu init -input=false &&
                            tofu plan -input=false -out="${SMLLM_INSTANCE}.plan"
            -   target: EDIT
    CLASSIFY:
        description: Anything we can't prove harmless gets the stricter review.
        always:
            -   target: REVIEW
                guard:
                    type: command
                    params:
                        cwd: ./stack
                        run: |
                            json=$(tofu show -json "$SMLLM_INSTANCE.plan") || exit 1
                            # A replacement's actions hold "delete" too, so it doesn't slip by.
                            printf '%s' "$json" | jq -e '
                                [.resource_changes[]? | select(.change.actions | index("delete"))]
                                | length == 0'
            -   target: REVIEW_DESTROY
    REVIEW:
        on: {approve: APPLYING, replan: PLANNING, rework: EDIT}
    REVIEW_DESTROY:
        entry: {type: prompt, params: {text: "This plan deletes things. You can't fire approve here: have the user type the word destroy, and only then fire approveDestroy."}}
        on: {approveDestroy: APPLYING, replan: PLANNING, rework: EDIT}
    APPLYING:
        exit: {type: command, params: {cwd: stack, run: 'rm -f -- "${SMLLM_INSTANCE:?}.plan"'}}
        always:
            -   target: VERIFY
                guard: {type: command, params: {cwd: stack, timeoutSecs: 3600, run: 'tofu apply -input=false "$SMLLM_INSTANCE.plan"'}}
            -   target: PARTIAL
    PARTIAL:
        entry: {type: prompt, params: {text: "The apply stopped part way. Tell the user what changed. Fire replan for a passing fault, or rework for a real one."}}
        on: {replan: PLANNING, rework: EDIT}
    VERIFY:
        entry: {type: prompt, params: {text: "Check the service, and that no alarms fire within ten minutes. Then fire verified, or rework."}}
        on: {verified: DONE, rework: EDIT}
    DONE: {type: final}
