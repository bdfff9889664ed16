export const FILE = "job.smllm.yaml";

export const MACHINE = `id: job
initial: WORK
meta:
  smllm: 1
  events:
    done:
      params: { type: object, properties: { ticket: { pattern: "^T[0-9]+$" } }, required: [ticket] }
    approved: { source: host }
states:
  WORK:
    on:
      done: CHECK
  CHECK:
    always:
      - { target: REVIEW, guard: { type: command, params: { run: touch ran } } }
      - target: WORK
  REVIEW:
    entry: { type: prompt, params: { text: "<img src=x> Wait for the review." } }
    on:
      approved: SHIPPED
  SHIPPED:
    type: final
`;

export const files = (machine = MACHINE) => ({ [FILE]: machine, "enter-WORK.md": "Do the job, then fire done.\n" });
