// The reader's place on the page, kept through a change of machine or of language.
"use strict";

const Place = (() => {
  const article = document.querySelector("article");
  const top = (element) => element.getBoundingClientRect().top;
  const readingLine = () => document.querySelector(".md-header").offsetHeight + 32;

  // Runs `change`, then scrolls so that the first block in sight has not moved.
  function keep(change) {
    const line = readingLine();
    const block = [...article.children].find((e) => e.getBoundingClientRect().bottom > line);
    const before = block && top(block);
    change();
    if (block) scrollBy(0, top(block) - before);
  }

  const folds = () => [...article.querySelectorAll("details")];

  // Both editions have the same folds and headings, though the text between them differs in length.
  function sections() {
    const headings = [...article.querySelectorAll("h1, h2, h3")];
    const tops = [...headings.map(top), article.getBoundingClientRect().bottom];
    return headings.map((heading, i) => ({ heading, top: tops[i], height: tops[i + 1] - tops[i] }));
  }

  // The link names the heading, which is all that a new tab gets. This tab also gets how far below.
  function aim({ currentTarget: link }) {
    const all = sections();
    const index = all.findLastIndex((section) => section.top <= readingLine());
    const { machine } = document.documentElement.dataset;
    const choices = new URLSearchParams(location.search);
    choices.delete("h"); // the words that a search found are this language's
    if (machine) choices.set("machine", machine);
    link.search = choices;
    link.hash = index > 0 ? all[index].heading.id : "";
    const place = { url: link.href, open: folds().map((fold) => fold.open) };
    if (index < 0 || !scrollY) return place;
    return { ...place, index, share: (readingLine() - all[index].top) / all[index].height };
  }

  for (const link of document.querySelectorAll(".language-switch")) {
    for (const type of ["pointerdown", "focus"]) link.addEventListener(type, aim);
    link.addEventListener("click", (event) => __md_set("place", aim(event), sessionStorage));
  }

  addEventListener("load", () => {
    const place = __md_get("place", sessionStorage);
    __md_set("place", null, sessionStorage);
    if (place?.url !== location.href) return;
    folds().forEach((fold, i) => (fold.open = place.open[i] ?? fold.open));
    const section = sections()[place.index];
    if (section) scrollBy(0, section.top + place.share * section.height - readingLine());
  });

  return { keep };
})();
