// Runs the form that scripts/book/pages/calculators/fit.py makes. The address holds its choices.
"use strict";

const WillItFit = (() => {
  const root = document.querySelector(".will-it-fit");
  const form = root.querySelector("form");
  const answer = root.querySelector(".answer");
  const messages = JSON.parse(root.dataset.messages);
  const say = (key, ...details) => messages[key].replaceAll("{}", () => details.shift());
  const picture = new FitPicture(root.querySelector("figure"), say);
  const controls = [...form.querySelectorAll("[name]")];
  const fields = Object.fromEntries(controls.map((c) => [c.name, c])); // `form.elements.length` is a count
  const labelOf = (name, value) => [...fields[name].options].find((o) => o.value === String(value)).text;
  const models = new Map(); // null while one is on its way
  const { size, whole } = Numbers;
  const time = (seconds) => Numbers.scaled(seconds, [["h", 3600], ["s", 1], ["ms", 1e-3]], 2);
  let change = null;

  function write(selector, text) {
    const element = root.querySelector(selector);
    if (element.textContent !== text) element.textContent = text; // a screen reader says it once
  }

  // As a script, since a page opened from disk may not fetch.
  function load(id) {
    models.set(id, null);
    const script = Object.assign(document.createElement("script"), { src: root.dataset.script.replace("{}", id) });
    script.onerror = () => {
      models.delete(id);
      if (fields.model.value === id) write(".verdict", say("not loaded"));
    };
    document.head.append(script);
  }

  function readCount({ value }, [least, most], outside) {
    const read = Numbers.read(value, "count", document.documentElement.lang);
    if (read.problem && read.problem !== "extreme") return { problem: say(read.problem, ...(read.details ?? [])) };
    return read.value >= least && read.value <= most ? read : { problem: say(outside, whole(least), whole(most)) };
  }

  // Null if a choice is wrong; its field then says why. One that does not apply is kept, unused.
  function readChoices(model) {
    const { method, batch, length, checkpointing, gpus } = fields;
    const job = model?.jobs[`${method.value} 0 1`];
    length.disabled = Boolean(job && !job.range);
    checkpointing.disabled = Boolean(job && !model.jobs[`${method.value} 1 1`]);
    gpus.disabled = Boolean(job && !model.jobs[`${method.value} 0 2`]);
    const choices = { length: 1, checkpointing: 0, gpus: 1 };
    for (const control of controls) {
      let read = { value: control.value };
      if (control.disabled) read = { value: choices[control.name] };
      else if (control.selectedOptions?.[0].dataset.unknown) read = { problem: say("unknown", control.value) };
      else if (control === method && model && !job) {
        const offered = new Set(Object.keys(model.jobs).map((key) => labelOf("method", key.split(" ")[0])));
        read = { problem: say("no such method", [...offered].join(", ")) };
      } else if (control === batch && model) read = readCount(batch, [1, model.grid.batches.at(-1)], "batch range");
      else if (control === length && job) read = readCount(length, job.range, "length range");
      choices[control.name] = read.value;
      write(`#fit-${control.name}-problem`, read.problem ?? "");
      control.setAttribute("aria-invalid", "problem" in read);
      if (read.problem) control.closest("details")?.setAttribute("open", "");
    }
    return form.querySelector("[aria-invalid=true]") ? null : { ...choices, checkpointing: +choices.checkpointing, gpus: +choices.gpus };
  }

  // Tries what gives up least first: time, then the method, the length, and at last the hardware.
  function cheapestChange(model, now) {
    const methods = ["full", "lora", "qlora"];
    const lighter = now.method === "generate" ? [] : methods.slice(methods.indexOf(now.method) + 1);
    const shortest = Math.max(256, FitTable.of(model, now).range?.[0] ?? Infinity);
    const lengths = [4096, 2048, 1024, 512, 256].filter((length) => length < now.length && length >= shortest);
    const cards = Object.keys(model.room).filter((card) => model.room[card] > model.room[now.card]);
    const hardware = [
      ...cards.sort((a, b) => model.room[a] - model.room[b]).map((card) => ({ card })),
      ...[2, 4, 8].filter((gpus) => gpus > now.gpus).flatMap((gpus) => [now.card, ...cards].map((card) => ({ gpus, card }))),
    ];
    const onThisCard = [{}, ...lighter.map((method) => ({ method }))];
    const shorter = lengths.map((length) => ({ ...onThisCard.at(-1), length }));
    const elsewhere = hardware.flatMap((machine) => onThisCard.map((method) => ({ ...machine, ...method })));
    for (const step of [...onThisCard, ...shorter, ...elsewhere]) {
      const found = [now.checkpointing, 1].flatMap((checkpointing) => {
        const next = { ...now, ...step, checkpointing };
        const table = FitTable.of(model, next);
        if (!table || next.length < table.range?.[0]) return [];
        next.batch = Math.min(now.batch, table.largestBatch(next.length));
        return next.batch ? [{ next, table, each: table.seconds(next.batch, next.length) / next.batch }] : [];
      });
      if (found.length) return found.sort((a, b) => a.each - b.each)[0];
    }
    return null;
  }

  function showChange(model, now, verdict) {
    const found = verdict === "fits" ? null : cheapestChange(model, now);
    change = found && Object.entries(found.next).filter(([name, value]) => value !== now[name]);
    root.querySelector(".change").hidden = verdict === "fits";
    root.querySelector(".change button").hidden = !found;
    if (!found) return write(".change span", say("no change"));
    const shown = (name, value) => (fields[name].options ? labelOf(name, value) : whole(value));
    const list = change.map(([name, value]) => say(`change ${name}`, shown(name, value))).join(", ");
    write(".change span", say("change", list, size(found.table.peak(found.next.batch, found.next.length))));
  }

  function showAnswer(model, now) {
    const { batch, length } = now;
    const table = FitTable.of(model, now);
    const [peak, seconds, verdict] = ["peak", "seconds", "verdict"].map((name) => table[name](batch, length));
    Object.assign(answer.dataset, { peakBytes: Math.round(peak), seconds, verdict });
    write(".verdict", say(verdict));
    write("[data-fit=peak]", say(now.gpus > 1 ? "peak of each" : "peak of", size(peak), size(table.room)));
    const range = table.secondsRange(batch, length)?.map(time);
    write("[data-fit=time-label]", say(now.method === "generate" ? "time to generate" : "time of a step"));
    write("[data-fit=time]", range ? range.join(" – ") : say("time unchecked", time(seconds)));
    write("[data-fit=largest]", whole(table.largestBatch(length)));
    showChange(model, now, verdict);
    const filled = (text) => text.replaceAll("{batch}", batch).replaceAll("{length}", length);
    write("[data-fit=assumed]", filled(model.assumptions[table.assumed][document.documentElement.lang]));
    write("[data-fit=command]", `book explain ${model.hub} --machine ${now.card} ${filled(table.flags)}`);
    picture.draw(table.memory(batch, length), model.roles, table.room);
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
      if (control.closest("details") && !control.selectedIndex) address.searchParams.delete(control.name);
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
    if (control.selectedIndex) control.closest("details")?.setAttribute("open", "");
  }
  form.addEventListener("input", edited);
  form.addEventListener("submit", (event) => event.preventDefault());
  root.querySelector(".change button").addEventListener("click", () => {
    for (const [name, value] of change) {
      fields[name].value = value;
      fields[name].closest("details")?.setAttribute("open", "");
    }
    edited();
    answer.focus();
  });
  root.hidden = false;
  update();

  return {
    offer(id, model) {
      models.set(id, model);
      update();
    },
  };
})();
