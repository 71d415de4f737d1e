// Takes the place of Material's search worker, which cannot fold Vietnamese accents.
// It reads the index that scripts/book/site/search.py writes.
"use strict";

const [SETUP, READY, QUERY, RESULT] = [0, 1, 2, 3]; // Material's message types
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu; // zero_grad is two words in a row
const ABBREVIATION = /\p{L}+\p{Lu}[\p{L}\p{N}]*/gu;
const FIELDS = { title: 4, aliases: 2.5, terms: 2.5, defines: 1.5, text: 1, code: 0.4, english: 0.4 };
const [AS_SYNONYM, IN_ANOTHER_FORM, AS_PREFIX, WITH_OTHER_ACCENTS] = [0.8, 0.6, 0.3, 0.1];
const [AS_BARE_NAME, EVERYDAY_SHARE] = [0.05, 0.03];
const [MOST_PARTS, MOST_READINGS, MOST_SECTIONS, MOST_MARKS, TEASER_LENGTH] = [12, 14, 4, 6, 220];
// Each rule is applied to the pages and the query alike, so it need only bring variants together.
const SPELLING_RULES = [
  [/(?<=..[^s])s$/, ""],
  [/(?<=...[iy])z/, "s"], // optimizer, analyze
  [/(?<=...)our(?=$|ed|ing|it|abl|hood)/, "or"], // behavior
  [/(?<=..[tb])re(d?)$/, "er$1"], // center
  [/(?<=...e)ll(?=ed|ing|er)/, "l"], // modeled
  [/(?<=...)ence$/, "ense"], // license
  [/(?<=...og)ue$/, ""], // catalog
  [/^artefact/, "artifact"],
  [/^grey$/, "gray"],
  [/(?<=[^aeiou]|qu)(y|ie)$/, "i"], // kĩ and kỹ, lí and lý; copy and copies
];
const ENDING = /(?<=.{4})(ation|ing|ed|e)$/; // recompile, recompiling, recompilation

let entries = [];
let synonyms = [];
let errors = {};
let isPrepared = false;
const spellings = new Map();

// `marks` are sorted, so that hoà equals hòa.
function spell(word) {
  if (!spellings.has(word)) {
    const letters = word.normalize("NFKD").toLowerCase().replace(/[đð]/g, "d\u0335");
    const bare = letters.replace(/\p{M}/gu, "");
    const plain = SPELLING_RULES.reduce((text, rule) => text.replace(...rule), bare);
    const marks = (letters.match(/\p{M}/gu) ?? []).sort().join("");
    spellings.set(word, { bare, plain, stem: plain.replace(ENDING, ""), marks, uses: 0 });
  }
  return spellings.get(word);
}

const wordsOf = (text) => (text.match(WORD) ?? []).map(spell);
const asPart = (text) => ({ text, words: wordsOf(text) });
const keyOf = (words) => words.map((word) => word.plain).join(" ");

// Only on the first query: most visits never search.
function prepare() {
  for (const entry of entries) {
    entry.words = {};
    for (const field in FIELDS) entry.words[field] = wordsOf(String(entry[field]));
    entry.names = [entry.title, ...entry.aliases, ...entry.terms].map(wordsOf);
    entry.defined = entry.defines.map(wordsOf);
  }
  synonyms = synonyms.map((names) => names.map(asPart));
  for (const { words } of entries) {
    for (const word of new Set([...words.title, ...words.text, ...words.english])) word.uses++;
  }
  for (const text of synonyms.flat().flatMap(({ text }) => text.match(ABBREVIATION) ?? [])) {
    // ZeRO is not zero, but cuda can only be CUDA.
    const [word, twin] = [text, text.toLowerCase()].map(spell);
    word.isAbbreviation = true;
    word.hasEverydayTwin = twin.uses > Math.max(2 * word.uses, EVERYDAY_SHARE * entries.length);
  }
  isPrepared = true;
}

function likeness(typed, word, mayBeUnfinished) {
  const accents = !typed.marks || typed.marks === word.marks ? 1 : WITH_OTHER_ACCENTS;
  if (typed.plain === word.plain) return typed.hasEverydayTwin || word.hasEverydayTwin ? +(typed === word) : accents;
  if (typed.isAbbreviation) return 0;
  if (typed.stem === word.stem) return accents * IN_ANOTHER_FORM;
  const begins = mayBeUnfinished && (word.plain.startsWith(typed.plain) || word.bare.startsWith(typed.bare));
  return begins ? accents * AS_PREFIX : 0;
}

// Where the phrase's words stand in a row, and how well they match there.
function occurrences({ words: phrase, endsQuery }, words) {
  const found = [];
  for (let start = 0; start + phrase.length <= words.length; start++) {
    let quality = 1;
    for (let i = 0; quality && i < phrase.length; i++) {
      quality *= likeness(phrase[i], words[start + i], endsQuery && i === phrase.length - 1);
    }
    if (quality) found.push({ start, length: phrase.length, quality });
  }
  return found;
}

// Repeats count for less and less, and never lift a poor match above a good one.
function strength(phrase, entry) {
  let total = 0;
  for (const [field, weight] of Object.entries(FIELDS)) {
    const qualities = occurrences(phrase, entry.words[field]).map((hit) => hit.quality);
    const count = qualities.reduce((sum, quality) => sum + quality, 0);
    if (count) total += (weight * Math.max(...qualities) * 3 * count) / (count + 2);
  }
  return total;
}

// A page says nn.Module or DataLoader, where a program says torch.utils.data.DataLoader.
function shorterNames({ text }) {
  const names = text.match(/^\p{L}\w*(\.\p{L}\w*)+/u)?.[0].split(".") ?? [];
  return names.slice(1).map((_, i) => {
    const name = names.slice(i + 1).join(".");
    return [asPart(name), /^[a-z]+$/.test(name) ? AS_BARE_NAME : AS_SYNONYM];
  });
}

// One word as two, and two as one: allreduce, all-reduce.
function otherCompounds({ words }) {
  if (words.length > 2 || words.some((word) => word.marks || word.hasEverydayTwin)) return [];
  const joined = words.map((word) => word.bare).join("");
  if (words.length === 2) return [[asPart(joined), 1]];
  const halves = Array.from(joined.slice(0, 40), (_, i) => [joined.slice(0, i), joined.slice(i)]);
  return halves
    .filter((pair) => pair.every((half) => half.length > 1 && spell(half).uses))
    .map((pair) => [asPart(pair.join(" ")), 1]);
}

// The query as typed, and again with each other name of any of its phrases, as one phrase.
function readings(typed) {
  const parts = typed
    .slice(0, MOST_PARTS)
    .map((text, index) => ({ ...asPart(text), endsQuery: index === typed.length - 1 }));
  const found = new Map();
  const add = (parts, worth) => {
    const whole = { words: parts.flatMap((part) => part.words), endsQuery: parts.at(-1).endsQuery };
    if (!found.has(keyOf(whole.words))) found.set(keyOf(whole.words), { parts, whole, worth });
  };
  add(parts, 1);
  for (let start = 0; start < parts.length; start++) {
    for (let end = parts.length; end > start; end--) {
      const phrase = { words: parts.slice(start, end).flatMap((part) => part.words) };
      const forms = [[phrase, 1], ...otherCompounds(phrase), ...(end === start + 1 ? shorterNames(parts[start]) : [])];
      for (const [form, worth] of forms) {
        if (form !== phrase && isSomewhere(form)) add(parts.toSpliced(start, end - start, form), worth);
        for (const names of synonyms.filter((all) => all.some((name) => sameness(form, name.words) === 1))) {
          for (const name of names) add(parts.toSpliced(start, end - start, name), worth * AS_SYNONYM);
        }
      }
    }
  }
  return [...found.values()].slice(0, MOST_READINGS);
}

const isSomewhere = (phrase) => entries.some((entry) => strength(phrase, entry));

// How well the phrase matches the whole of a name.
function sameness(phrase, name) {
  return name.length === phrase.words.length ? (occurrences(phrase, name)[0]?.quality ?? 0) : 0;
}

// An entry gains by having the parts in a row, more by defining them, and most by being named so.
function score({ parts, whole, worth }) {
  const strengths = parts.map((part) => entries.map((entry) => strength(part, entry)));
  const rarity = strengths.map((all) => Math.log(1 + all.length / (all.filter(Boolean).length + 1)));
  const rarities = rarity.reduce((sum, value) => sum + value);
  return entries.map((entry, index) => {
    const share = strengths.filter((all) => all[index]).length / parts.length;
    if (share <= 0.5) return { share: 0, score: 0 };
    const apart = strengths.reduce((sum, all, i) => sum + all[index] * rarity[i], 0) / rarities;
    const best = (names) => Math.max(0, ...names.map((name) => sameness(whole, name)));
    const total = apart + 4 * strength(whole, entry) + 6 * best(entry.defined) + 20 * best(entry.names);
    return { share, score: worth * entry.weight * total };
  });
}

// Each entry under its best reading. It needs every part or, where none has them all, as many as any.
function matches(typed) {
  const all = readings(typed).map((reading) => ({ reading, scores: score(reading) }));
  const needed = Math.max(...all.map(({ scores }) => Math.max(...scores.map((s) => s.share))));
  return entries.map((entry, index) =>
    all
      .map(({ reading, scores }) => {
        const { share, score } = scores[index];
        return { entry, reading, score: share < needed ? 0 : score };
      })
      .reduce((a, b) => (b.score > a.score ? b : a)),
  );
}

const escape = (text) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

// The whole query's good matches or, if it has none, those of its parts.
function goodMatches(entry, field, phrases) {
  const lists = phrases.map((phrase) => occurrences(phrase, entry.words[field]));
  const hits = (lists[0].length ? lists[0] : lists.flat()).sort((a, b) => b.quality - a.quality);
  return hits.filter(({ quality }) => quality >= hits[0].quality * AS_PREFIX);
}

// As HTML, from a little before the best match, with the matches marked.
function excerpt(entry, field, phrases) {
  const text = entry[field];
  const places = [...text.matchAll(WORD)];
  const hits = goodMatches(entry, field, phrases);
  const [best] = hits;
  const marked = new Set(hits.flatMap(({ start, length }) => Array.from({ length }, (_, i) => start + i)));
  const first = text.length > TEASER_LENGTH && best ? Math.max(0, best.start - 8) : 0;
  const from = first ? places[first].index : 0;
  let [html, end] = [first ? "… " : "", from];
  for (let i = first; i < places.length; i++) {
    if (end - from > TEASER_LENGTH) return `${html} …`;
    const { 0: word, index } = places[i];
    html += escape(text.slice(end, index)) + (marked.has(i) ? `<mark>${word}</mark>` : word);
    end = index + word.length;
  }
  return html + escape(text.slice(end));
}

// With the matches as the page spells them, for found-words.js to mark.
function linkTo(entry, fields, phrases) {
  const found = fields.flatMap((field) => {
    const words = entry[field].toLowerCase().match(WORD);
    return goodMatches(entry, field, phrases).map((hit) => words.slice(hit.start, hit.start + hit.length));
  });
  const marks = [...new Set(found.map((words) => words.join(" ")))].slice(0, MOST_MARKS);
  const query = marks.length ? `?${new URLSearchParams(marks.map((text) => ["h", text]))}` : "";
  return `./${entry.location.replace(/#|$/, `${query}$&`)}`;
}

function hit({ entry, score, reading: { whole, parts } }) {
  const phrases = [whole, ...parts];
  const has = (field) => phrases.some((phrase) => occurrences(phrase, entry.words[field]).length);
  const field = !has("text") && has("code") ? "code" : "text";
  const [title, text] = ["title", field].map((name) => excerpt(entry, name, phrases));
  // Material names those that the entry lacks.
  const terms = Object.fromEntries(parts.map((part) => [part.text, strength(part, entry) > 0]));
  const location = linkTo(entry, ["title", field], phrases);
  return { location, title, text: `<p>${text}</p>`, score, terms };
}

// The section that explains a known error, whatever sizes and traceback were pasted with it.
function explanation(query) {
  const spaced = (text) => ` ${keyOf(wordsOf(text))} `;
  const pasted = spaced(query);
  for (const entry of entries) {
    const message = errors[entry.location]?.find((text) => pasted.includes(spaced(text)));
    if (message) {
      const whole = asPart(message);
      return { entry, score: 1e6, reading: { whole, parts: [] } };
    }
  }
}

// Material wants a list for each page, the best first, which includes the page's own entry.
function search(query) {
  if (!wordsOf(query).length) return [];
  if (!isPrepared) prepare();
  const known = explanation(query);
  const message = known?.reading.whole.text ?? query.replace(/^.*\w(Error|Warning): +(?=\w)/s, "");
  const typed = message.split(/\s+/).filter((text) => wordsOf(text).length);
  const pages = new Map();
  for (const match of matches(typed).map((match) => (match.entry === known?.entry ? known : match))) {
    const [page] = match.entry.location.split("#");
    if (!pages.has(page)) pages.set(page, []);
    pages.get(page).push(match);
  }
  const groups = [];
  for (const all of pages.values()) {
    const ranked = all.filter(({ score }) => score).sort((a, b) => b.score - a.score);
    if (!ranked.length) continue;
    const shown = new Set([...ranked.slice(0, MOST_SECTIONS), all[0]]);
    // Enter opens the highest score, so that must also be what orders the pages.
    ranked[0].score += 0.2 * ranked.slice(1, MOST_SECTIONS).reduce((sum, s) => sum + s.score, 0);
    groups.push([...shown].map(hit));
  }
  return groups.sort((a, b) => b[0].score - a[0].score);
}

addEventListener("message", ({ data: { type, data } }) => {
  if (type === SETUP) {
    entries = data.docs;
    ({ synonyms, errors } = data.config);
    postMessage({ type: READY });
  } else if (type === QUERY) {
    postMessage({ type: RESULT, data: { items: search(data) } });
  }
});
