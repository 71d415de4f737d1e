// Runs the forms that scripts/book/pages/calculators/forms.py makes. Needs numbers.js and memory.js.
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

    memory(fields) {
      const { mode, batch, card, reserve, heads, kv_heads } = fields;
      if (mode !== "network" && kv_heads > heads) return { verdict: ["heads"] };
      const { parts, fixed, example, floor = 0 } = Memory[mode](fields);
      const totalAt = (batch) => Math.max(floor, fixed + batch * example);
      const room = Math.round((card - reserve) * 1e9);
      let largest = example ? Math.floor((room - fixed) / example) : Infinity;
      if (totalAt(0) > room) largest = 0;
      let verdict = ["no-batch", bytes(totalAt(1) + reserve * 1e9)];
      if (largest >= 1) verdict = ["smaller-batch", bytes(totalAt(batch) - room), whole(largest)];
      if (largest >= batch) verdict = example ? ["fits", whole(largest)] : ["any-batch"];
      const sizes = Object.entries({ ...parts, total: totalAt(batch) });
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

  const readInput = (input) => Numbers.read(input.value, input.dataset.rule, document.documentElement.lang);

  // Null if any field is wrong; each such field then says why.
  function readFields(form) {
    const fields = Object.fromEntries(new FormData(form));
    for (const input of form.querySelectorAll("input")) {
      const read = input.closest(".field").hidden ? {} : readInput(input);
      const note = input.closest(".field").querySelector(".problem");
      say(form, note, read.problem, ...(read.details ?? []));
      input.setAttribute("aria-invalid", "problem" in read);
      fields[input.name] = read.value;
    }
    return form.querySelector("[aria-invalid=true]") ? null : fields;
  }

  function update(form) {
    for (const part of form.querySelectorAll("[data-modes]")) {
      part.hidden = !part.dataset.modes.split(" ").includes(form.elements.mode.value);
    }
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

  // One model's figures must not outlive it in another's fields.
  function followEdit(form, { name }) {
    const { mode, example_size, millions } = form.elements;
    if (!mode) return;
    const { example_size: ofResNet } = figuresOf(form.elements.preset.options[0]);
    if (Memory.SHAPE.includes(name) || (name === "mode" && mode.value !== "network")) {
      const shape = Memory.SHAPE.map((key) => [key, readInput(form.elements[key]).value]);
      const parameters = Memory.parameters(Object.fromEntries(shape));
      if (parameters) millions.value = Numbers.write(parameters / 1e6);
    } else if (name !== "millions") return;
    if (example_size.value === asTyped(ofResNet)) example_size.value = 0;
  }

  // Only the machine's own fields change. Without a preset for it, they return to the example's.
  function followMachine(form) {
    const { preset } = form.elements;
    const machines = [...preset.options].filter((option) => option.dataset.machine);
    const own = machines.find(({ dataset }) => dataset.machine === document.documentElement.dataset.machine);
    const last = machines.find((option) => holds(form, option));
    if (own) {
      own.selected = true;
      fill(form, figuresOf(own));
    } else if (last) {
      const example = figuresOf(preset.options[0]);
      fill(form, Object.fromEntries(Object.keys(figuresOf(last)).map((name) => [name, example[name]])));
      const examples = [...preset.options].filter((option) => !machines.includes(option));
      examples.find((option) => holds(form, option)).selected = true; // at worst "your own", which is last
    }
    update(form);
  }

  document.querySelectorAll("form.calculator").forEach((form, number) => {
    const { preset } = form.elements;
    for (const input of form.querySelectorAll("input")) {
      const note = input.closest(".field").querySelector(".problem");
      note.id = `problem-${number}-${input.name}`;
      input.setAttribute("aria-describedby", note.id);
    }
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => {
      if (target === preset) fill(form, figuresOf(preset.selectedOptions[0]));
      else {
        followEdit(form, target);
        preset.selectedIndex = preset.length - 1;
      }
      update(form);
    });
    addEventListener("machine-chosen", () => followMachine(form));
    fill(form, figuresOf(preset.options[0]));
    update(form);
    form.hidden = false;
  });
}
