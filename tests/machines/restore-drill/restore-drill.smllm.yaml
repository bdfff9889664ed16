---
id: restore-drill
description: Prove that last night's backup can be restored, into a scratch database.
initial: choose_backup

meta:
    smllm: 1
    instance:
        kind: drill
    events:
        backup_chosen:
            description: You picked the dump to restore.
            params:
                type: object
                properties:
                    dump_file:
                        description: A file name inside backups/, without the folder.
                        pattern: '^[a-z0-9_]+-[0-9]{8}\.dump$'
                required:
                    - dump_file
        retry:
            description: The cause of the failure is mended.
        give_up:
            description: The backup itself is unusable.
        report_filed:
            description: The report is written.

states:
    choose_backup:
        entry:
            - type: prompt
              params:
                  text: |
                      List backups/ and take the newest dump, even when it looks too small:
                      this is a fire drill, and we want the one we would reach for in a real fire.
                      Then fire backup_chosen.
        on:
            backup_chosen:
                - target: restoring
                  guard:
                      type: command
                      params:
                          run: |
                              test -s "backups/$SMLLM_PARAM_DUMP_FILE" &&
                                  mkdir -p drills &&
                                  printf '%s\n' "$SMLLM_PARAM_DUMP_FILE" > "drills/$SMLLM_INSTANCE.source"
                - target: choose_backup
                  reenter: true
    restoring:
        always:
            - target: verifying
              guard:
                  type: command
                  params:
                      timeoutSecs: 3600
                      run: |
                          set -eu
                          # The name can't collide with a real database: it's built from the instance id.
                          db="drill_${SMLLM_INSTANCE#i-}"
                          export PGSERVICE=scratch
                          dropdb --if-exists "$db"
                          createdb "$db"
                          pg_restore --exit-on-error --no-owner -j "${DRILL_JOBS:-4}" -d "$db" \
                              "backups/$(cat "drills/$SMLLM_INSTANCE.source")"
            - target: failed_attempt
    verifying:
        always:
            - target: report
              guard:
                  type: command
                  params:
                      cwd: sql
                      timeoutSecs: 600
                      run: |
                          set -eu
                          out=$(PGSERVICE=scratch psql -XAt -v ON_ERROR_STOP=1 -d "drill_${SMLLM_INSTANCE#i-}" <<'SQL'
                          \i counts.sql
                          SQL
                          )
                          printf '%s\n' "$out" | awk -F'|' '$2 + 0 == 0 { print $1 " is empty"; bad = 1 } END { exit bad }'
            - target: failed_attempt
    failed_attempt:
        always:
            - target: report
              guard:
                  type: visits
                  params:
                      state: restoring
                      atLeast: 3
            - target: diagnose
    diagnose:
        entry:
            - type: prompt
              params:
                  text: |
                      Read the guard output above. Triggers that fire on insert and missing
                      extensions are the usual causes. Mend the scratch server and fire retry,
                      or fire give_up if the dump is corrupt.
        on:
            retry: restoring
            give_up: report
    report:
        entry:
            - type: prompt
              params:
                  text: Write down the outcome and how long it took, then fire report_filed.
        on:
            report_filed:
                target: finished
                actions:
                    - type: command
                      params:
                          run: PGSERVICE=scratch dropdb --if-exists "drill_${SMLLM_INSTANCE#i-}"
    finished:
        type: final
