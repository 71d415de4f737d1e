// Runs the forms that scripts/book/pages/calculators/forms.py makes. Needs numbers.js.
"use strict";
{
  const { plain, whole, times, percent, time, bytes } = Numbers;

  // Each takes its form's fields. It gives each output as a value and its format, and a verdict
  // as the name of a message and the details to put in it.
  const MODELS = {
    overhead({ operations, overhead, work }) {
      const total = operations * overhead;
      const ratio = total / work;
      return {
        outputs: {
          total_overhead: [total * 1e-6, time],
          ratio: [ratio, plain],
          tax: [total / (total + work), percent],
          ceiling: [1 + ratio, times],
        },
        verdict: ratio > 1 ? ["overhead-bound"] : ["work-bound", times(1 + ratio)],
      };
    },

    "break-even"({ compile, eager, compiled }) {
      const saved = (eager - compiled) * 1e-6;
      const calls = saved > 0 ? compile / saved : Infinity;
      return {
        outputs: {
          saved: [saved, time],
          speedup: [eager / compiled, times],
          calls: [calls, whole],
          payback: [calls * eager * 1e-6, time],
        },
        verdict: saved > 0 ? ["repaid", whole(Math.max(1, calls))] : ["never"],
      };
    },

    memory({ millions, precision, optimizer, example_size, batch, card, reserve }) {
      const [weight, gradient, master, activation] = precision.split(" ");
      const example = (example_size * 1e6 * activation) / 4;
      const perParameter = Object.entries({ weights: weight, gradients: gradient, master, state: optimizer });
      const parts = perParameter.map(([name, size]) => [name, size * millions * 1e6]);
      const fixed = parts.reduce((sum, [, size]) => sum + size, 0);
      const totalAt = (batch) => fixed + batch * example;
      const room = Math.round((card - reserve) * 1e9);
      let largest = example ? Math.floor((room - fixed) / example) : Infinity;
      if (totalAt(0) > room) largest = 0;
      let verdict = ["no-batch", bytes(totalAt(1) + reserve * 1e9)];
      if (largest >= 1) verdict = ["smaller-batch", bytes(totalAt(batch) - room), whole(largest)];
      if (largest >= batch) verdict = example ? ["fits", whole(largest)] : ["any-batch"];
      const sizes = [...parts, ["activations", batch * example], ["total", totalAt(batch)]];
      return { outputs: Object.fromEntries(sizes.map(([name, size]) => [name, [size, bytes]])), verdict };
    },

    microcontroller(fields) {
      const { parameters, live_values, value_bytes, flash_limit, ram_limit } = fields;
      const flash = parameters * Number(value_bytes) + Math.round(fields.file_overhead * 1e3);
      const ram = live_values * Number(value_bytes) + Math.round(fields.bookkeeping * 1e3);
      const flashOver = flash - Math.round(flash_limit * 1e3);
      const ramOver = ram - Math.round(ram_limit * 1e3);
      let verdict = ["fits"];
      if (flashOver > 0) verdict = ["no-flash", bytes(flashOver)];
      if (ramOver > 0) verdict = ["no-ram", bytes(ramOver)];
      if (flashOver > 0 && ramOver > 0) verdict = ["neither", bytes(flashOver), bytes(ramOver)];
      return {
        outputs: {
          flash: [flash, bytes],
          flash_share: [flash / (flash_limit * 1e3), percent],
          ram: [ram, bytes],
          ram_share: [ram / (ram_limit * 1e3), percent],
        },
        verdict,
      };
    },
  };

  function say(form, element, key, ...details) {
    const message = key ? JSON.parse(form.dataset.messages)[key] : "";
    const text = message.replaceAll("{}", () => details.shift());
    element.dataset.message = key ?? "";
    if (element.textContent !== text) element.textContent = text; // a screen reader says it once
  }

  // Null if any field is wrong; each such field then says why.
  function readFields(form) {
    const fields = Object.fromEntries(new FormData(form));
    for (const input of form.querySelectorAll("input")) {
      const read = Numbers.read(input.value, input.dataset.rule, document.documentElement.lang);
      const note = input.closest(".field").querySelector(".problem");
      say(form, note, read.problem, ...(read.details ?? []));
      input.setAttribute("aria-invalid", "problem" in read);
      fields[input.name] = read.value;
    }
    return form.querySelector("[aria-invalid=true]") ? null : fields;
  }

  function update(form) {
    const fields = readFields(form);
    const result = fields ? MODELS[form.dataset.calculator](fields) : { verdict: ["invalid"] };
    for (const output of form.querySelectorAll("[data-output]")) {
      const [value, format] = result.outputs?.[output.dataset.output] ?? [NaN, () => "–"];
      output.dataset.value = value;
      output.textContent = value === Infinity ? "∞" : format(value);
    }
    say(form, form.querySelector(".verdict"), ...result.verdict);
  }

  const figuresOf = (option) => JSON.parse(option.dataset.figures ?? "{}");
  const asTyped = (value) => (typeof value === "number" ? Numbers.write(value) : value);

  function fill(form, figures) {
    for (const [name, value] of Object.entries(figures)) form.elements[name].value = asTyped(value);
  }

  const holds = (form, option) =>
    Object.entries(figuresOf(option)).every(([name, value]) => form.elements[name].value === asTyped(value));

  function run(form) {
    const { preset, example_size } = form.elements;
    const key = `calculator-${form.dataset.calculator}`;
    const example = figuresOf(preset.options[0]);
    const machines = [...preset.options].filter((option) => option.dataset.machine);
    // For as long as the tab is open, in either language.
    const kept = __md_get(key, sessionStorage) ?? {};
    const typed = new Set(kept.typed);

    function show(...preferred) {
      const candidates = typed.size ? [] : [...preferred, ...preset.options];
      const held = candidates.find((option) => option && holds(form, option));
      preset.selectedIndex = held?.index ?? preset.length - 1; // the last is "your own"
      const values = Object.keys(example).map((name) => [name, form.elements[name].value]);
      __md_set(key, { values: Object.fromEntries(values), typed: [...typed] }, sessionStorage);
      update(form);
    }

    form.addEventListener("input", ({ target }) => {
      if (target === preset) {
        const [chosen] = preset.selectedOptions;
        fill(form, figuresOf(chosen));
        for (const name in figuresOf(chosen)) typed.delete(name);
        return show(chosen);
      }
      typed.add(target.name);
      // The example's activations are not those of another network.
      if (target.name === "millions" && !typed.has("example_size")) example_size.value = 0;
      show();
    });
    // Only a machine's own fields follow it. Without a preset for it, they return to the example's.
    addEventListener("machine-chosen", () => {
      const own = machines.find(({ dataset }) => dataset.machine === document.documentElement.dataset.machine);
      const names = machines.flatMap((option) => Object.keys(figuresOf(option))).filter((name) => !typed.has(name));
      const figures = { ...example, ...(own && figuresOf(own)) };
      fill(form, Object.fromEntries(names.map((name) => [name, figures[name]])));
      show(own);
    });
    form.addEventListener("submit", (event) => event.preventDefault());
    fill(form, Object.fromEntries(Object.keys(example).map((name) => [name, kept.values?.[name] ?? example[name]])));
    show();
    form.hidden = false;
  }

  document.querySelectorAll("form[data-calculator]").forEach((form, number) => {
    for (const input of form.querySelectorAll("input")) {
      const note = input.closest(".field").querySelector(".problem");
      note.id = `problem-${number}-${input.name}`;
      input.setAttribute("aria-describedby", note.id);
    }
    run(form);
  });
}
