version: 1

gates:
  typed:
    description: The last change has passed the type check.
    before: { runs: git commit }
    needs: { passes: mypy }
    since: { state: ADAPT }

  tested:
    description: The last change has passed the tests.
    before: { runs: git commit }
    needs: { passes: pytest }
    since: { state: ADAPT }

  on-a-branch:
    before: { state: ADAPT }
    needs: { passes: git switch }

  committed:
    before: { state: UPGRADED }
    needs: { passes: git commit }

scenarios:
  a clean upgrade is committed:
    - { fire: studied package=httpx version=1.0, state: ADAPT, ran: git switch }
    - { fire: adapted, state: UPGRADED, ran: [mypy, pytest, git commit] }

  each failed check goes back to the agent:
    - { fire: studied package=httpx version=1.0, failing: git switch, state: STUDY }
    - { fire: studied package=httpx version=1.0, state: ADAPT }
    - { fire: adapted, failing: mypy, state: ADAPT, reads: The type check failed. }
    - { fire: adapted, failing: pytest, state: ADAPT, reads: The tests failed. }
    - { fire: adapted, failing: git commit, state: ADAPT, reads: The commit failed. }
    - { fire: abandon reason="It needs a newer Python.", state: DROPPED }

  a side question leaves the work where it was:
    - { fire: unmatched, state: ASIDE }
    - { fire: resume, state: STUDY }
    - { fire: abandon, refused: reason }
    - { fire: abandon reason="Nothing to gain.", state: DROPPED }
