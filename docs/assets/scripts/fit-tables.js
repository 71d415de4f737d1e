// Reads the tables that scripts/book/will_it_fit/tables.py makes. No rule of cost is kept here.
"use strict";

class FitTable {
  // One model, card and job. Null if the model has no such job.
  static of(model, { method, checkpointing, gpus, card }) {
    const job = model.jobs[`${method} ${+checkpointing} ${gpus}`];
    return job ? new FitTable(model, job, card) : null;
  }

  constructor(model, job, card) {
    const onCard = job.cards[card];
    Object.assign(this, job, onCard, job.generations[onCard.generation], { model, room: model.room[card] });
  }

  // At each stop, the bytes of each role at its fullest moment.
  memory(batch, length) {
    const terms = this.model.powers.map(([i, j]) => batch ** i * length ** j);
    const bytes = (index) => Math.max(0, this.model.polynomials[index].reduce((sum, c, i) => sum + c * terms[i], 0));
    return this.stops.map(([phase, place, number, moments]) => {
      const parts = moments.map((roles) => roles.map(bytes)).sort((a, b) => FitTable.sum(b) - FitTable.sum(a))[0];
      return { phase, place, number, parts };
    });
  }

  static sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

  peak(batch, length) {
    return Math.max(...this.memory(batch, length).map(({ parts }) => FitTable.sum(parts)));
  }

  verdict(batch, length) {
    const peak = this.peak(batch, length);
    return peak > this.room ? "no" : peak > this.safe ? "tight" : "fits";
  }

  largestBatch(length) {
    return FitTable.largest((batch) => this.verdict(batch, length) === "fits", 2 ** 24);
  }

  static largest(fits, most) {
    let [low, high] = [0, most + 1];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      [low, high] = fits(middle) ? [middle, high] : [low, middle];
    }
    return low;
  }

  // Between the two nearest lengths; in training, at the same number of tokens.
  // `host` is 0 for the usual one, 1 for a fast one and 2 for a slow one.
  seconds(batch, length, host = 0) {
    const { lengths } = this;
    const inRow = (row) => this.inRow(row, this.by_tokens ? (batch * length) / lengths[row] : batch, host);
    if (lengths.length === 1) return inRow(0);
    const row = FitTable.interval(lengths, length);
    const share = (length - lengths[row]) / (lengths[row + 1] - lengths[row]);
    return inRow(row) + share * (inRow(row + 1) - inRow(row));
  }

  // Null where explain has checked no step like this one.
  secondsRange(batch, length) {
    return this.spread?.map((factor, end) => factor * this.seconds(batch, length, 1 + end)) ?? null;
  }

  inRow(row, batch, host) {
    const { batches, step, zero } = this.model.grid;
    const [first, rises, ...hosts] = this.rows[row];
    const steps = (letter) => (letter ? letter.codePointAt(0) - zero : 0);
    const at = (column) => {
      const level = first + FitTable.sum([...rises.slice(0, column)].map(steps));
      return Math.exp(step * (level + steps(hosts[host - 1]?.[column])));
    };
    const column = FitTable.interval(batches, batch);
    const [low, high] = [at(column), at(column + 1)];
    const share = Math.log(batch / batches[column]) / Math.log(batches[column + 1] / batches[column]);
    return share > 1 ? (high * batch) / batches.at(-1) : low * (high / low) ** share;
  }

  static interval = (ends, value) => Math.min(ends.length - 2, Math.max(0, ends.findLastIndex((end) => end <= value)));
}
