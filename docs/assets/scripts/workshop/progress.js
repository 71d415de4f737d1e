// The index's progress, and the buttons that download the reader's work and load it again.
"use strict";

document.querySelectorAll(".workshop-progress").forEach((list) => {
  const { make, word } = Workshop;
  const links = [...list.querySelectorAll("[data-progress]")];
  const bar = make("progress", { max: links.length });
  const total = make("span");
  list.prepend(make("label", {}, total, bar));

  SavedWork.watch(() => {
    const standings = links.map((link) => {
      const { passed, helped, draft, kept } = SavedWork.read(`task/${link.dataset.progress}`);
      const standing = passed ? "own" : helped ? "helped" : draft || kept.length ? "started" : "new";
      link.dataset.standing = standing;
      link.title = link.ariaLabel = `${link.dataset.progress}: ${word(standing)}`;
      return standing;
    });
    const count = (wanted) => standings.filter((standing) => standing === wanted).length;
    bar.value = count("own") + count("helped");
    total.textContent = word("total", bar.value, links.length) + (count("helped") ? ` ${word("total helped", count("helped"))}` : "");
  });
});

document.querySelectorAll(".saved-work").forEach((buttons) => {
  const LARGEST_MB = 5; // about all that localStorage holds
  const { make, word } = Workshop;
  const picker = make("input", { type: "file", hidden: true });
  const status = buttons.querySelector("[role=status]");

  async function load(file) {
    if (file.size > LARGEST_MB * 1e6) return word("too large", LARGEST_MB);
    try {
      return word("loaded", SavedWork.load(await file.text()));
    } catch {
      return word("not work");
    }
  }

  picker.addEventListener("change", async () => {
    if (picker.files.length) status.textContent = await load(picker.files[0]);
    picker.value = "";
  });
  buttons.append(picker);
  buttons.querySelector("[data-action=export]").addEventListener("click", SavedWork.download);
  buttons.querySelector("[data-action=import]").addEventListener("click", () => picker.click());
});
