// Reads the tables that scripts/book/will_it_fit/tables.py makes. No rule of cost is kept here.
"use strict";

class FitTable {
  // What a row gives: the time with each host, and that in the kinds of work which a range spans.
  static USUAL = 0;
  static FAST = 1;
  static SLOW = 2;
  static SPANNED = 3;

  // One model, card and job. Null if the model has no such job.
  static of(model, choices) {
    const key = `${choices.method} ${+choices.checkpointing} ${choices.gpus}`;
    return model.jobs[key] ? new FitTable(model, key, choices) : null;
  }

  constructor(model, key, { method, card, rank, tokens }) {
    const onCard = (job) => job?.cards[card] && { ...job, ...job.cards[card], ...job.generations[job.cards[card].generation] };
    const keys = [key, `${key} past the window`, `${key} copying experts`];
    [this.job, this.pastWindow, this.copying] = keys.map((name) => onCard(model.jobs[name]));
    Object.assign(this, { model, card, tokens, room: model.room[card], generates: method === "generate" });
    this.width = this.generates ? (model.window ?? 0) : rank;
  }

  // A step of decoding reads one token of each sequence, and attends to that too.
  jobAt(length, part, batch) {
    if (this.copying && batch * (part === "decode" ? 1 : length) <= this.model.copying[this.card]) return this.copying;
    return this.pastWindow && length + (part === "decode") >= this.model.window ? this.pastWindow : this.job;
  }

  // The steps after a prompt, in stages as explain takes them: how many, and after what length.
  decoding(prompt) {
    const [steps, stages] = [this.generates ? this.tokens - 1 : 0, this.model.stages];
    const last = prompt + steps - 1;
    const upTo = (stage) => Math.floor(((steps - 1) * stage) / stages);
    const stage = (_, n) => ({ count: upTo(n + 1) - upTo(n), length: prompt + (upTo(n) + upTo(n + 1) - 1) / 2 });
    const isEven = this.jobAt(prompt, "decode") === this.jobAt(last, "decode");
    const early = isEven ? Array.from({ length: stages }, stage) : [{ count: steps >> 1, length: prompt }];
    const all = [...early, { count: steps - FitTable.sum(early.map(({ count }) => count)), length: last }];
    return steps ? all.filter(({ count }) => count) : [];
  }

  // At each stop, the bytes of each role at its fullest moment.
  memory(batch, length) {
    const stops = (length, part) => {
      const terms = this.model.powers.map(([i, j, k]) => batch ** i * length ** j * this.width ** k);
      const bytes = (index) => Math.max(0, this.model.polynomials[index].reduce((sum, c, i) => sum + c * terms[i], 0));
      const wanted = this.jobAt(length, part, batch).stops.filter(([phase]) => (phase === "decode") === (part === "decode"));
      return wanted.map(([phase, place, number, moments]) => {
        const parts = moments.map((roles) => this.withStaging(roles.map(bytes))).sort((a, b) => FitTable.sum(b) - FitTable.sum(a))[0];
        return { phase, place, number, parts };
      });
    };
    let number = 1;
    const tokens = this.decoding(length).map((stage) => ({ ...stops(stage.length, "decode")[0], number: (number += stage.count) }));
    return [...stops(length), ...tokens];
  }

  // After the roles, a moment may have a sum's scratch memory, and the number of rows that it adds.
  withStaging(parts) {
    const { roles, staging } = this.model;
    const [bytes, rows] = parts.splice(roles.length);
    if (rows >= staging.rows) parts[roles.indexOf("temporaries")] += Math.min(bytes, staging.most[this.card]);
    return parts;
  }

  static sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

  peak(batch, length) {
    return Math.max(...this.memory(batch, length).map(({ parts }) => FitTable.sum(parts)));
  }

  verdict(batch, length) {
    const peak = this.peak(batch, length);
    const job = this.jobAt(length);
    const safe = this.generates ? job.safe[0] : this.atRank(job, (sheet) => job.safe[sheet]);
    return peak > this.room ? "no" : peak > safe ? "tight" : "fits";
  }

  largestBatch(length, most = 2 ** 24) {
    const fits = (batch) => this.verdict(batch, length) === "fits";
    let [low, high] = fits(1) ? [1, most + 1] : [0, 1];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      [low, high] = fits(middle) ? [middle, high] : [low, middle];
    }
    return low;
  }

  seconds(batch, length, series = FitTable.USUAL) {
    const job = this.jobAt(length, "prefill", batch);
    if (!this.generates) return this.atRank(job, (sheet) => this.inSheet(job, sheet, batch, length, series));
    const stage = ({ count, length }) => count * this.inSheet(this.jobAt(length, "decode", batch), 1, batch, length, series);
    return this.inSheet(job, 0, batch, length, series) + FitTable.sum(this.decoding(length).map(stage));
  }

  // Null where explain gives none: no such step was checked, or too much of this one is unlike them.
  secondsRange(batch, length) {
    const { spread } = this.jobAt(length);
    const seconds = (series) => this.seconds(batch, length, series);
    if (!spread || seconds(FitTable.SPANNED) < this.model.nearly_all * seconds(FitTable.USUAL)) return null;
    return [spread[0] * seconds(FitTable.FAST), spread[1] * seconds(FitTable.SLOW)];
  }

  atRank(job, inSheet) {
    return FitTable.between(job.sheets.map(([, rank]) => rank), this.width, inSheet);
  }

  // Between the two nearest lengths; where the sheet says so, at the same number of tokens.
  inSheet(job, sheet, batch, length, series) {
    const [part, , lengths, byTokens] = job.sheets[sheet];
    const inRow = (row) => this.inRow(job.rows[sheet][row], part, byTokens ? (batch * length) / lengths[row] : batch, series);
    return FitTable.between(lengths, length, inRow);
  }

  inRow([first, rises, ...ratios], part, batch, series) {
    const { step, zero } = this.model.grid;
    const batches = this.model.grid.batches[part].slice(0, rises.length + 1);
    const steps = (letter) => (letter ? letter.codePointAt(0) - zero : 0);
    const at = (column) => {
      const level = first + FitTable.sum([...rises.slice(0, column)].map(steps));
      return Math.exp(step * (level + (series === FitTable.SPANNED ? -1 : 1) * steps(ratios[series - 1]?.[column])));
    };
    const column = FitTable.interval(batches, batch);
    const [low, high] = [at(column), at(column + 1)];
    const share = Math.log(batch / batches[column]) / Math.log(batches[column + 1] / batches[column]);
    return share > 1 ? (high * batch) / batches.at(-1) : low * (high / low) ** Math.max(0, share);
  }

  // On the straight line through the two nearest ends.
  static between(ends, value, at) {
    if (ends.length === 1) return at(0);
    const index = FitTable.interval(ends, value);
    const low = at(index);
    return low + ((value - ends[index]) / (ends[index + 1] - ends[index])) * (at(index + 1) - low);
  }

  static interval = (ends, value) => Math.min(ends.length - 2, Math.max(0, ends.findLastIndex((end) => end <= value)));
}
