// The reader's code, in localStorage, which both languages and every tab share.
// One entry an editor: {draft, kept, passed, helped}. `kept` has every draft that anything but
// typing replaced, `passed` their own code that last passed, `helped` whether the solution did.
"use strict";

const Workshop = JSON.parse(document.querySelector("[data-workshop]").dataset.workshop);
Workshop.word = (key, ...values) => Workshop.words[key].replace(/{}/g, () => values.shift());
Workshop.make = (name, properties, ...children) => {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
};

const SavedWork = (() => {
  const PREFIX = "framework-workshop:";
  const FORMAT = "framework-workshop 1";
  const unsaved = new Map(); // what the browser refused to store
  const isText = (value) => typeof value === "string";
  const isObject = (value) => value?.constructor === Object;
  const isEntry = (entry) =>
    isObject(entry) && Array.isArray(entry.kept) && entry.kept.every(isText) &&
    [entry.draft, entry.passed].every((code) => code === undefined || isText(code));
  const distinct = (versions) => [...new Set(versions.filter((code) => code?.trim()))];

  function read(key) {
    if (unsaved.has(key)) return structuredClone(unsaved.get(key));
    let stored = null;
    try {
      stored = localStorage.getItem(PREFIX + key);
      if (isEntry(JSON.parse(stored))) return JSON.parse(stored);
    } catch {
      // Storage is switched off, or the entry is damaged: then its text is kept as it is.
    }
    return { kept: distinct([stored]) };
  }

  function update(key, change) {
    const entry = read(key);
    change(entry);
    entry.kept = distinct(entry.kept).filter((code) => code !== entry.draft);
    try {
      localStorage.setItem(PREFIX + key, JSON.stringify(entry));
      unsaved.delete(key);
    } catch {
      unsaved.set(key, entry);
    }
  }

  function everything() {
    const keys = [...unsaved.keys()];
    try {
      keys.push(...Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length)));
    } catch {
      // Storage is switched off, so `unsaved` has it all.
    }
    return Object.fromEntries(keys.map((key) => [key, read(key)]));
  }

  function download() {
    const text = JSON.stringify({ format: FORMAT, work: everything() }, null, 1);
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    Workshop.make("a", { href, download: "workshop-work.json" }).click();
  }

  /** Merges a downloaded file, and gives the number of entries. Throws before it changes anything. */
  function load(text) {
    const { format, work } = JSON.parse(text);
    if (format !== FORMAT || !isObject(work) || !Object.values(work).every(isEntry)) throw new TypeError(FORMAT);
    for (const [key, loaded] of Object.entries(work)) {
      update(key, (entry) => {
        entry.kept.push(...loaded.kept, entry.passed, entry.draft);
        entry.draft = loaded.draft ?? entry.draft;
        entry.passed = loaded.passed ?? entry.passed;
        entry.helped ||= loaded.helped === true;
      });
    }
    dispatchEvent(new Event("work-loaded"));
    return Object.keys(work).length;
  }

  /** Calls `listener` now, and whenever another tab, or a file, may have changed the work. */
  function watch(listener) {
    for (const type of ["storage", "pageshow", "work-loaded"]) addEventListener(type, listener);
    listener();
  }

  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
  return { read, update, everything, download, load, watch, distinct, isUnsaved: (key) => unsaved.has(key) };
})();
