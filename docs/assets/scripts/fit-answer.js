// The answer of "Will it fit?", and the cheapest change that fits. fit.js lends it the form.
"use strict";

// Gives the function that shows the answer to a model and its choices.
function fitAnswer({ root, answer, fields, say, write, labelOf, readCount, edited }) {
  const picture = new FitPicture(root.querySelector("figure"), say);
  const { size, whole } = Numbers;
  const time = (seconds) => Numbers.scaled(seconds, [["h", 3600], ["s", 1], ["ms", 1e-3]], 2);
  let change = null;

  // Tries what gives up least first: time, then the method, the length, and at last the hardware.
  function cheapestChange(model, now) {
    const methods = ["full", "lora", "qlora"];
    const lighter = now.method === "generate" ? [] : methods.slice(methods.indexOf(now.method) + 1);
    const lengths = [4096, 2048, 1024, 512, 256].filter((length) => length < now.length);
    const cards = Object.keys(model.room).filter((card) => model.room[card] > model.room[now.card]);
    const hardware = [
      ...cards.sort((a, b) => model.room[a] - model.room[b]).map((card) => ({ card })),
      ...[2, 4, 8].filter((gpus) => gpus > now.gpus).flatMap((gpus) => [now.card, ...cards].map((card) => ({ gpus, card }))),
    ];
    const rank = fields.rank.disabled ? readCount(fields.rank, model.most.rank).value : now.rank;
    const offered = lighter.filter((method) => rank && model.jobs[`${method} 0 1`]);
    const onThisCard = [{}, ...offered.map((method) => ({ method, rank }))];
    const shorter = lengths.map((length) => ({ ...onThisCard.at(-1), length }));
    const elsewhere = hardware.flatMap((machine) => onThisCard.map((method) => ({ ...machine, ...method })));
    for (const step of [...onThisCard, ...shorter, ...elsewhere]) {
      const found = [now.checkpointing, 1].flatMap((checkpointing) => {
        const next = { ...now, ...step, checkpointing };
        const table = FitTable.of(model, next);
        next.batch = table?.largestBatch(next.length, now.batch);
        if (!table || next.batch * next.length < table.job.fewest_tokens) return [];
        return [{ next, table, each: table.seconds(next.batch, next.length) / next.batch }];
      });
      if (found.length) return found.sort((a, b) => a.each - b.each)[0];
    }
    return null;
  }

  function showChange(model, now, verdict) {
    const found = verdict === "fits" ? null : cheapestChange(model, now);
    change = found && Object.entries(found.next).filter(([name, value]) => value !== now[name] && name !== "rank");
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
    const sentence = (name) => model.sentences[table.jobAt(length)[name]][document.documentElement.lang];
    write("[data-fit=unmeasured]", range ? "" : sentence("unmeasured"));
    write("[data-fit=largest]", whole(table.largestBatch(length)));
    showChange(model, now, verdict);
    const filled = (text) => text.replaceAll(/{(\w+)}/g, (_, name) => now[name]);
    write("[data-fit=assumed]", filled(sentence("assumed")));
    write("[data-fit=command]", `book explain ${model.hub} --machine ${now.card} ${filled(table.job.flags)}`);
    picture.draw(table.memory(batch, length), model.roles, table.room);
  }

  root.querySelector(".change button").addEventListener("click", () => {
    for (const [name, value] of change) {
      fields[name].value = value;
      fields[name].closest("details")?.setAttribute("open", "");
    }
    edited();
    answer.focus();
  });
  return showAnswer;
}
