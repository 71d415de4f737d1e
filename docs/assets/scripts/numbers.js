// Numbers as readers of either language type them, and as the book prints them.
"use strict";

const Numbers = {
  // Gives { value }, or { problem, details } where `problem` names a message.
  read(typed, rule, lang) {
    const text = typed.normalize("NFKC").trim().replaceAll("−", "-");
    if (!text) return { problem: "empty" };
    const [, sign, digits, exponent = ""] = text.match(/^([+-]?)([\d.,\s]+)(e[+-]?\d+)?$/i) ?? [];
    if (!digits) return { problem: "unreadable" };
    if (!exponent && Numbers.isAmbiguous(digits, lang)) {
      return { problem: "ambiguous", details: [digits.replace(/[.,]/, ""), `${digits}0`] };
    }
    const plain = Numbers.ungroup(digits);
    if (!/^(\d+\.?\d*|\.\d+)$/.test(plain)) return { problem: "unreadable" };
    const value = Number(plain + exponent);
    const isZero = !/[1-9]/.test(plain);
    if (sign === "-" && !isZero) return { problem: "negative" };
    if (isZero) return rule === "amount" ? { value: 0 } : { problem: "zero" };
    if (value < 1e-15 || value > 1e15) return { problem: "extreme" };
    if (rule === "count" && !Number.isInteger(value)) return { problem: "fraction" };
    return { value };
  },

  // 1,500 is either. So is 1.500 in Vietnamese, where a point often marks thousands.
  isAmbiguous(digits, lang) {
    return (lang === "vi" ? /^[1-9]\d{0,2}[.,]\d{3}$/ : /^[1-9]\d{0,2},\d{3}$/).test(digits);
  },

  // A mark separates thousands if it is a space, is repeated, or has the other mark after it.
  ungroup(digits) {
    const [, whole, mark, fraction = ""] =
      digits.match(/^([1-9]\d{0,2}([.,\s])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d*)?$/) ?? [];
    const isGrouped = whole && (fraction || /\s/.test(mark) || whole.split(mark).length > 2);
    return (isGrouped ? whole.replaceAll(mark, "") + fraction : digits).replace(",", ".");
  },

  // For a field, in a form that `read` accepts.
  write(value) {
    const text = String(Number.isInteger(value) ? value : Number(value.toPrecision(5)));
    return Numbers.isAmbiguous(text, "vi") ? `${text}0` : text;
  },

  show(value, digits = 3) {
    if (!Number.isFinite(value)) return "∞";
    const size = Math.abs(value);
    if (size >= 1e15 || (size > 0 && size < 1e-6)) return value.toExponential(2).replace("+", "");
    const options = { maximumSignificantDigits: digits, useGrouping: size >= 10000 };
    return value.toLocaleString("en", options).replaceAll(",", "\u00a0").replace("-", "−");
  },

  scaled(value, units, digits) {
    const [unit, size] = units.find(([, size]) => Math.abs(value) >= size) ?? units.at(-1);
    return `${Numbers.show(value / size, digits)}\u00a0${unit}`;
  },

  plain: (value) => Numbers.show(value),
  whole: (value) => Numbers.show(Math.ceil(value * (1 - 1e-12)), 15),
  times: (value) => `${Numbers.show(value, value < 1.01 && value > 1 ? 5 : 3)}×`,
  percent: (share) => `${Numbers.show(100 * share)}%`,
  time: (seconds) =>
    Numbers.scaled(seconds, [["h", 3600], ["s", 1], ["ms", 1e-3], ["µs", 1e-6], ["ns", 1e-9]]),
  bytes: (count, digits = 4) =>
    Numbers.scaled(count, [["TB", 1e12], ["GB", 1e9], ["MB", 1e6], ["kB", 1e3], ["B", 1]], digits),
  size: (count) => Numbers.bytes(count, 3),
};
