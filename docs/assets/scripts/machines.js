// The machine switch. A page holds the build's machine; scripts/book/pages/views/page_view.py writes, for
// each other machine, a script that offers its version of each [data-follows] element.
// This runs in <head>, so that a reader never glimpses another machine's numbers.
"use strict";

const Machines = (() => {
  const { machines, script } = document.currentScript.dataset;
  const known = machines.split(" ");
  const [own] = known;
  const offers = new Map(known.map((machine) => [machine, new Map()]));
  const originals = new Map();
  const loads = new Map();
  const root = document.documentElement;
  // On the window, this comes after Material has dressed the page.
  const ready = new Promise((done) => addEventListener("DOMContentLoaded", done));
  let wanted = own;

  // As a script, since a page opened from disk may not fetch.
  function load(machine) {
    if (machine === own || !script) return true;
    if (!loads.has(machine)) {
      const element = document.createElement("script");
      element.src = script.replace("{}", machine);
      const loaded = new Promise((done) => {
        element.onload = () => done(true);
        element.onerror = () => done(!loads.delete(machine));
      });
      loads.set(machine, loaded);
      document.head.append(element);
    }
    return loads.get(machine);
  }

  function swap(machine) {
    for (const element of document.querySelectorAll("[data-follows], .machine-note")) {
      const html = offers.get(machine).get(element.dataset.follows ?? "note");
      if (html !== undefined) {
        if (!originals.has(element)) originals.set(element, [...element.childNodes]);
        element.innerHTML = html;
      } else if (originals.has(element)) {
        element.replaceChildren(...originals.get(element));
        originals.delete(element);
      }
    }
    dispatchEvent(new Event("results-changed"));
  }

  function showInHeader(machine) {
    const select = document.getElementById("machine-choice");
    if (!select) return;
    const nameOf = (id) => [...select.options].find(({ value }) => value === id).dataset.name;
    select.value = machine;
    select.previousElementSibling.textContent = nameOf(machine);
    const notice = document.getElementById("switch-failed");
    const names = [wanted, machine].map(nameOf);
    notice.hidden = machine === wanted;
    notice.textContent = notice.dataset.message.replaceAll("{}", () => names.shift());
  }

  async function choose(machine) {
    wanted = machine;
    __md_set("machine", machine);
    const address = new URL(location);
    address.searchParams.set("machine", machine);
    history.replaceState(history.state, "", address);
    const [isLoaded] = await Promise.all([load(machine), ready]);
    if (machine !== wanted) return;
    const shown = isLoaded ? machine : own;
    Place.keep(() => {
      swap(shown);
      root.dataset.machine = shown;
      dispatchEvent(new Event("machine-chosen"));
    });
    root.classList.remove("awaits-machine");
    showInHeader(shown);
  }

  const linked = new URLSearchParams(location.search).get("machine");
  const first = [linked, __md_get("machine")].find((machine) => known.includes(machine));
  if (first) {
    root.classList.toggle("awaits-machine", first !== own);
    choose(first);
  }
  ready.then(() => {
    if (!first) showInHeader(own);
    document.getElementById("machine-choice")?.addEventListener("change", (e) => choose(e.target.value));
  });
  // The Back button may bring a page back as it was left, after another page has switched.
  addEventListener("pageshow", ({ persisted }) => {
    const stored = __md_get("machine");
    if (persisted && known.includes(stored)) choose(stored);
  });
  addEventListener("beforeprint", () => swap(own));
  addEventListener("afterprint", () => swap(root.dataset.machine ?? own));

  return { offer: (machine, key, html) => offers.get(machine).set(key, html) };
})();
