// An offered event as a form: its button, a field for each param and a switch for each command guard.
import type { Offer, Param, Step } from "../protocol";
import { html } from "./dom";

export function offerForm(offer: Offer, fire: (step: Step, form: HTMLFormElement) => void): HTMLFormElement {
  const fields = offer.params.map((param) => ({ param, input: inputFor(param) }));
  const switches = offer.guards.map((guard) => ({
    guard,
    input: html("input", { type: "checkbox", role: "switch", checked: true, "aria-label": `${guard.run} passes` }),
  }));
  const button = html("button", { type: "button", class: offer.builtIn ? "fire secondary" : "fire" }, offer.event);
  const form = html(
    "form",
    { class: "offer", "aria-label": offer.event },
    html(
      "div",
      { class: "event" },
      button,
      offer.host && html("span", { class: "by-host", title: "Only the host fires this event" }, "host"),
      offer.description && html("span", { class: "quiet" }, offer.description),
    ),
    ...fields.map(({ param, input }) => {
      const name = html("span", {}, param.name, !param.required && html("span", { class: "quiet" }, " (optional)"));
      const title = [param.description, param.pattern].filter(Boolean).join("\n");
      return html("label", { class: "param", title }, name, input);
    }),
    ...switches.map(({ guard, input }) => {
      const outcome = html("span", { class: "outcome", "aria-hidden": "true" });
      return html("label", { class: "guard", title: guard.run }, input, outcome, html("code", {}, guard.run));
    }),
  );

  const submit = () => {
    const filled = fields.filter(({ input }) => input.value !== "");
    const params = Object.fromEntries(filled.map(({ param, input }) => [param.name, input.value]));
    const guards = Object.fromEntries(switches.map(({ guard, input }) => [guard.id, input.checked]));
    fire({ event: offer.event, params, guards }, form);
  };
  // Forms cannot be submitted in a webview's sandbox.
  button.addEventListener("click", submit);
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    submit();
  });
  return form;
}

/** A required param starts with a value that passes, so that a walk takes one click a step. */
function inputFor(param: Param): HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement {
  const hints = { placeholder: param.description ?? param.pattern, spellcheck: "false", autocomplete: "off" };
  const choices = param.required ? param.enum : ["", ...param.enum];
  const input = param.enum.length
    ? html("select", {}, ...choices.map((value) => html("option", { value }, value)))
    : param.json
      ? html("textarea", { ...hints, rows: 3 })
      : html("input", { ...hints, type: "text" });
  if (param.example !== null) input.value = param.example;
  return input;
}
