// The chance that a chain of independent steps succeeds, with one try at each step and with several.
"use strict";

(() => {
  const form = document.querySelector("form.calculator");
  if (!form) return;
  const inputs = [...form.querySelectorAll("input")];
  const headline = document.querySelector("#calculator .finding");
  const SMALLEST = 1e-6;

  // Three figures of the distance to the nearer of 0 and 1. Only a certainty prints as 0% or 100%.
  function percent(chance, certain) {
    const distance = Math.min(chance, 1 - chance);
    const shown = certain ? chance : Math.min(Math.max(chance, SMALLEST), 1 - SMALLEST);
    const sign = certain || distance >= SMALLEST ? "" : chance < 0.5 ? "<" : ">";
    const maximumFractionDigits = 2 - Math.floor(Math.log10(100 * Math.max(distance, SMALLEST)));
    const number = (100 * shown).toLocaleString(document.documentElement.lang, { maximumFractionDigits });
    return form.dataset.percent.replace("{n}", sign + number);
  }

  // Through logarithms, since 1 minus a tiny chance rounds to 1.
  function answers() {
    const [steps, tries] = [form.steps.valueAsNumber, form.tries.valueAsNumber];
    const [rate, target] = [form.rate.valueAsNumber / 100, form.elements.target.valueAsNumber / 100];
    const chain = (k) => Math.exp(steps * Math.log1p(-((1 - rate) ** k)));
    const needed = (k) => 1 - (-Math.expm1(Math.log(target) / steps)) ** (1 / k);
    return {
      once: percent(chain(1), rate % 1 === 0),
      retried: percent(chain(tries), rate % 1 === 0),
      needed_once: percent(needed(1), target % 1 === 0),
      needed_retried: percent(needed(tries), target % 1 === 0),
    };
  }

  function update() {
    const valid = inputs.every((input) => input.validity.valid);
    const found = valid ? answers() : {};
    for (const input of inputs) input.setAttribute("aria-invalid", String(!input.validity.valid));
    for (const output of form.querySelectorAll("output")) output.value = found[output.name] ?? form.dataset.nothing;
    form.querySelector("[role=alert]").hidden = valid;
    const typed = (input) => input.valueAsNumber.toLocaleString(document.documentElement.lang, { maximumFractionDigits: 20 });
    const fields = valid ? { steps: typed(form.steps), rate: form.dataset.percent.replace("{n}", typed(form.rate)), chance: found.once } : {};
    headline.textContent = headline.dataset.pattern.replace(/\{(\w+)\}/g, (_, name) => fields[name] ?? form.dataset.nothing);
  }

  for (const input of inputs) input.disabled = false;
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
})();
