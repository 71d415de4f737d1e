// Runs the form that scripts/book/pages/calculators/fit.py makes. The address holds its choices.
"use strict";

const WillItFit = (() => {
  const root = document.querySelector(".will-it-fit");
  const form = root.querySelector("form");
  const answer = root.querySelector(".answer");
  const messages = JSON.parse(root.dataset.messages);
  const say = (key, ...details) => messages[key].replaceAll("{}", () => details.shift());
  const here = document.currentScript.src;
  const controls = [...form.querySelectorAll("[name]")];
  const fields = Object.fromEntries(controls.map((c) => [c.name, c])); // `form.elements.length` is a count
  const labelOf = (name, value) => [...fields[name].options].find((o) => o.value === String(value)).text;
  const isUnchanged = (control) => (control.options ? !control.selectedIndex : control.value === control.defaultValue);
  const models = new Map(); // null while one is on its way
  const { whole } = Numbers;
  const arrived = {};
  let showAnswer, readers;

  function write(selector, text) {
    const element = root.querySelector(selector);
    if (element.textContent !== text) element.textContent = text; // a screen reader says it once
  }

  // As scripts, since a page opened from disk may not fetch. What reads the tables comes with the first.
  async function load(id) {
    const run = (src) =>
      new Promise((onload, onerror) => document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })));
    models.set(id, null);
    readers ??= ["fit-tables.js", "fit-picture.js", "fit-answer.js"].map((name) => run(new URL(name, here)));
    try {
      await Promise.all([...readers, run(root.dataset.script.replace("{}", id))]);
    } catch {
      models.delete(id);
      return fields.model.value === id && write(".verdict", say("not loaded"));
    }
    showAnswer ??= fitAnswer({ root, answer, fields, say, write, labelOf, readCount, edited });
    models.set(id, arrived[id]);
    update();
  }

  function readCount({ name, value }, most) {
    const read = Numbers.read(value, "count", document.documentElement.lang);
    if (read.problem && read.problem !== "extreme") return { problem: say(read.problem, ...(read.details ?? [])) };
    return read.value <= most ? read : { problem: say(`${name} range`, whole(most)) };
  }

  // Why choices that are each in range cannot go together. They are read in the form's order.
  function conflict(name, { batch, length, tokens }, model, job) {
    if (name === "length" && batch * length < job.fewest_tokens) return say("few tokens", whole(job.fewest_tokens));
    if (name === "tokens" && length + tokens > (model.positions ?? Infinity)) {
      return say("positions", whole(model.positions), whole(length), whole(model.positions - length));
    }
  }

  // Null if a choice is wrong; its field then says why. One that does not apply is kept, unused.
  function readChoices(model) {
    const { method, length, checkpointing, gpus, rank, tokens } = fields;
    const job = model?.jobs[`${method.value} 0 1`];
    length.disabled = Boolean(job && !job.longest);
    checkpointing.disabled = Boolean(job && !model.jobs[`${method.value} 1 1`]);
    gpus.disabled = Boolean(job && !model.jobs[`${method.value} 0 2`]);
    rank.disabled = !method.value.endsWith("lora");
    tokens.disabled = method.value !== "generate";
    const choices = { length: 1, checkpointing: 0, gpus: 1, rank: 1, tokens: 1 };
    for (const control of controls) {
      let read = { value: control.value };
      if (control.disabled) read = { value: choices[control.name] };
      else if (control.selectedOptions?.[0].dataset.unknown) read = { problem: say("unknown", control.value) };
      else if (control === method && model && !job) {
        const offered = new Set(Object.keys(model.jobs).map((key) => labelOf("method", key.split(" ")[0])));
        read = { problem: say("no such method", [...offered].join(", ")) };
      } else if (!control.options && job) read = readCount(control, model.most[control.name] ?? job.longest);
      choices[control.name] = read.value;
      const problem = job && !control.disabled && conflict(control.name, choices, model, job);
      if (problem) read = { problem };
      write(`#fit-${control.name}-problem`, read.problem ?? "");
      control.setAttribute("aria-invalid", "problem" in read);
      if (read.problem) control.closest("details")?.setAttribute("open", "");
    }
    return form.querySelector("[aria-invalid=true]") ? null : { ...choices, checkpointing: +choices.checkpointing, gpus: +choices.gpus };
  }

  function update() {
    const id = fields.model.value;
    if (id && !models.has(id) && !fields.model.selectedOptions[0].dataset.unknown) load(id);
    const model = models.get(id);
    const choices = readChoices(model);
    for (const part of root.querySelectorAll(".needs-answer")) part.hidden = !(choices && model);
    if (choices && model) return showAnswer(model, choices);
    for (const name of ["peakBytes", "seconds", "verdict"]) delete answer.dataset[name];
    write(".verdict", say(!choices ? "invalid" : id ? "loading" : "choose"));
  }

  function edited() {
    const address = new URL(location);
    for (const control of controls) {
      if (control.closest("details") && isUnchanged(control)) address.searchParams.delete(control.name);
      else address.searchParams.set(control.name, control.value);
    }
    history.replaceState(history.state, "", address);
    update();
  }

  for (const control of controls) {
    const value = new URLSearchParams(location.search).get(control.name);
    if (value === null) continue;
    if (control.options && ![...control.options].some((option) => option.value === value)) {
      control.add(new Option(value, value));
      control.options[control.length - 1].dataset.unknown = true;
    }
    control.value = value;
    if (!isUnchanged(control)) control.closest("details")?.setAttribute("open", "");
  }
  form.addEventListener("input", edited);
  form.addEventListener("submit", (event) => event.preventDefault());
  root.hidden = false;
  update();

  return { offer: (id, model) => (arrived[id] = model) };
})();
