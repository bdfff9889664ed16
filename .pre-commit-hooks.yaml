# A machine can break through any file that it names, and pre-commit never passes a deleted one.
# So the hook takes no file names, and checks the whole repository on each commit.
- id: smllm-validate
  name: smllm validate
  description: Check smllm machines, their prompts and schemas, and their configs
  entry: smllm-lint validate --format text .
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
