// Covers what follows a lab's "Predict" until the reader has guessed or skipped, then marks the guess.
// scripts/book/pages/labs/predictions.py writes the forms. Needs numbers.js.
"use strict";

(() => {
  const forms = [...document.querySelectorAll("form.predict")];
  const words = forms[0].dataset;
  const { lang } = document.documentElement;
  const lab = location.pathname.match(/labs\/([^/]+)/)[1]; // the same in both editions
  const isCode = (block) => block.matches(".highlight, details.standalone");
  const boxesOf = (form) => [...form.querySelectorAll(".number-guess input")];
  const keyOf = (form) => `guess.${lab}.${forms.indexOf(form)}`;
  const isOpen = (form) => "open" in form.dataset;

  // The rest of the item, less the cells that the question is about.
  function blocksAfter(form) {
    const blocks = [];
    let isLaterQuestion = false;
    for (let block = form.nextElementSibling; block; block = block.nextElementSibling) {
      if (block.matches("h2, h3, .machine-note")) break;
      isLaterQuestion ||= block.matches("form.predict");
      if (isLaterQuestion || !isCode(block)) blocks.push(block);
    }
    return blocks;
  }

  function howFar(guess, answer) {
    const ratio = guess / answer;
    const isCount = Number.isInteger(answer) && answer < 1e4;
    if (isCount ? guess === answer : Math.abs(ratio - 1) < 0.02) return [true, words.right];
    const way = ratio > 1 ? "High" : "Low";
    const factor = Math.max(ratio, 1 / ratio);
    const [scale, size] =
      factor >= 2 && Number.isFinite(factor) ? ["times", factor] : ["percent", 100 * Math.abs(ratio - 1)];
    return [false, words[scale + way].replace("{}", Numbers.show(size, 2))];
  }

  function say(field, isRight, text) {
    const verdict = field.querySelector(".verdict");
    verdict.hidden = false;
    verdict.dataset.isRight = isRight;
    verdict.querySelector("b").textContent = text;
  }

  function mark(form) {
    for (const field of form.querySelectorAll(".number-guess")) {
      const { value } = Numbers.read(field.querySelector("input").value, "amount", lang);
      const answer = Number(field.querySelector("[data-number]")?.dataset.number);
      say(field, ...(value === undefined || !answer ? ["", ""] : howFar(value, answer)));
    }
    for (const field of form.querySelectorAll(".choices")) {
      const chosen = form.elements.choice.value;
      const right = field.querySelectorAll("label")[field.dataset.right].textContent;
      const isRight = chosen === field.dataset.right;
      const wrong = (chosen ? words.wrong : words.skippedGuess).replace("{}", () => right);
      say(field, chosen && isRight, isRight ? words.right : wrong);
    }
  }

  const covers = new Map(forms.map((form) => [form, blocksAfter(form)]));
  const signs = new Map();

  function cover() {
    const closed = new Set(forms.filter((form) => !isOpen(form)).flatMap((form) => covers.get(form)));
    for (const block of [...covers.values()].flat()) block.classList.toggle("covered", closed.has(block));
    for (const [form, sign] of signs) sign.hidden = isOpen(form) || closed.has(form);
  }

  function open(form) {
    form.dataset.open = "";
    for (const input of form.querySelectorAll("input")) input.disabled = true;
    form.querySelector(".note").textContent = "";
    mark(form);
    cover();
  }

  function problemWith(form) {
    const readings = boxesOf(form).map((box) => Numbers.read(box.value, "amount", lang));
    const bad = readings.find(({ problem }) => problem && problem !== "empty");
    if (bad?.details) return words.ambiguous.replaceAll("{}", () => bad.details.shift());
    if (bad) return words.unreadable;
    const hasGuess = readings.some(({ problem }) => !problem) || form.elements.choice?.value;
    return hasGuess || !form.querySelector("input") ? "" : words.unanswered;
  }

  function submit(form, isSkipped) {
    const problem = isSkipped ? "" : problemWith(form);
    form.querySelector(".note").textContent = problem;
    if (problem) return;
    if (isSkipped) form.reset();
    const numbers = boxesOf(form).map((box) => Numbers.read(box.value, "amount", lang).value);
    const typed = numbers.map((value) => (value === undefined ? "" : Numbers.write(value)));
    open(form);
    form.focus({ preventScroll: true }); // its buttons have gone
    __md_set(keyOf(form), { typed, choice: form.elements.choice?.value }, sessionStorage);
  }

  forms.forEach((form, number) => {
    Object.assign(form, { hidden: false, id: `guess-${number + 1}`, tabIndex: -1 });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      submit(form, event.submitter?.name === "skip");
    });
    const sign = Object.assign(document.createElement("p"), { className: "cover-sign" });
    const link = { href: `#${form.id}`, textContent: words.covered };
    sign.append(Object.assign(document.createElement("a"), link));
    covers.get(form)[0]?.before(sign);
    signs.set(form, sign);
  });

  for (const form of forms) {
    const earlier = __md_get(keyOf(form), sessionStorage);
    if (!earlier) continue;
    boxesOf(form).forEach((box, index) => (box.value = earlier.typed[index] ?? ""));
    if (form.elements.choice) form.elements.choice.value = earlier.choice;
    open(form);
  }

  // A link to a claim or a figure is a choice to see it.
  function uncoverTarget() {
    const target = document.getElementById(location.hash.slice(1));
    const over = forms.filter((f) => !isOpen(f) && covers.get(f).some((b) => b.contains(target)));
    over.forEach(open);
    if (over.length) target.scrollIntoView();
  }

  cover();
  uncoverTarget();
  addEventListener("hashchange", uncoverTarget);
  addEventListener("machine-chosen", () => forms.filter(isOpen).forEach(mark));
})();
