// Joins each block of code that can run to an editor, the saved work and Python.
// Whatever Python says enters the page as text, never as HTML.
"use strict";

document.querySelectorAll(".runnable").forEach((block) => {
  const { make, word } = Workshop;
  const { runs: kind, name, solution } = block.dataset;
  const key = `${kind}/${name}`;
  let listing = block.querySelector(".highlight") ?? block; // in the primer, it stands just above
  while (!listing.matches(".highlight")) listing = listing.previousElementSibling;
  const starter = listing.querySelector("code").textContent;
  const buttons = block.querySelector(".workshop-buttons");
  const button = (action) => buttons.querySelector(`[data-action=${action}]`) ?? {};
  const editor = new Editor(name, start);
  const warning = make("div", { className: "unsaved", hidden: true, role: "alert" }, `${word("unsaved")} `,
    make("button", { type: "button", className: "md-button", onclick: SavedWork.download }, word("export")));
  const printed = make("pre", { className: "printed", tabIndex: 0 });
  const report = make("div", { className: "report", role: "status" });
  let draft; // the saved draft that the editor shows; undefined stands for the starter
  let running = null;

  // The reader's versions

  const isOwn = (code) => code !== undefined && code !== starter && code !== solution;
  const otherVersions = ({ passed, kept }) =>
    SavedWork.distinct([passed, ...kept]).filter((code) => isOwn(code) && code !== editor.code);

  function openEditor() {
    listing.remove();
    if (!editor.element.isConnected) block.prepend(editor.element);
    button("edit").hidden = true;
  }

  function refresh() {
    const entry = SavedWork.read(key);
    const others = otherVersions(entry).length;
    button("restore").hidden = !others;
    button("restore").textContent = isOwn(editor.code) ? word("other", others) : word("restore");
    button("reset").hidden = editor.code === starter;
    warning.hidden = !SavedWork.isUnsaved(key);
  }

  /** A draft is overwritten only by typing on top of it. Any other is kept. */
  function save(isTyping, change = () => {}) {
    const code = editor.code;
    SavedWork.update(key, (entry) => {
      if (isOwn(entry.draft) && !(isTyping && entry.draft === draft)) entry.kept.push(entry.draft);
      change(entry);
      entry.draft = draft = code === starter ? undefined : code; // a new edition's starter will show
    });
    refresh();
  }

  /** For code that has come into the editor by anything but typing. */
  function showStanding() {
    if (running) return;
    const { passed, helped } = SavedWork.read(key);
    const hasPassed = editor.code === passed || (helped && editor.code === solution);
    report.replaceChildren(...(hasPassed ? [make("p", { className: "message" }, word("passed before"))] : []));
    printed.replaceChildren();
    if (hasPassed) block.dataset.state = "passed";
    else delete block.dataset.state;
  }

  function replaceCode(code, change) {
    editor.code = code;
    save(false, change);
    showStanding();
  }

  function restore() {
    const [others, shown] = [otherVersions(SavedWork.read(key)), editor.code];
    // What was shown goes to the far end, so that repeated presses visit every version.
    if (others.length) replaceCode(others.pop(), (entry) => (entry.kept = [shown, ...others, ...entry.kept].filter(isOwn)));
  }

  function follow() {
    const saved = SavedWork.read(key).draft;
    if (editor.code !== (saved ?? starter)) {
      editor.code = saved ?? starter;
      showStanding();
    }
    draft = saved;
    if (kind !== "program" || saved !== undefined) openEditor();
    refresh();
  }

  // Running

  function passedWork() {
    const passed = Object.entries(SavedWork.everything()).filter(([at, entry]) => at.startsWith("task/") && entry.passed);
    return Object.fromEntries(passed.map(([at, entry]) => [at.slice("task/".length), entry.passed]));
  }

  const paragraph = (text, className = "") =>
    make("p", { className }, ...text.split("`").map((piece, index) => (index % 2 ? make("code", {}, piece) : piece)));

  function showVerdict({ message, facts, hint, note, line }, source) {
    report.replaceChildren(paragraph(message, "message"));
    for (const [label, text] of facts) report.append(make("small", {}, label), make("pre", {}, text));
    if (hint) report.append(paragraph(hint, "hint"));
    if (line && source === editor.code) {
      editor.markLine(line);
      report.append(make("button", { type: "button", className: "md-button", onclick: () => editor.selectLine(line) }, word("go to line", line)));
    }
    if (note) report.append(paragraph(note, "note"));
  }

  function showFailure(failure) {
    const message = paragraph(word(failure), "message");
    if (failure === "unavailable" && kind !== "program") {
      message.append(" ", make("a", { href: Workshop.notebook, download: "" }, word("use notebook")));
    }
    report.replaceChildren(message);
  }

  function showPhase(phase) {
    report.replaceChildren(paragraph(word(phase), "message"));
    if (phase === "running") document.documentElement.classList.add("has-python");
  }

  function print(text) {
    printed.append(text);
    print.frame ||= requestAnimationFrame(() => {
      printed.scrollTop = printed.scrollHeight;
      print.frame = null;
    });
  }

  function record(source, hasPassed) {
    SavedWork.update(key, (entry) => {
      if (hasPassed) Object.assign(entry, source === solution ? { helped: true } : { passed: source });
      else if (source === entry.passed) {
        entry.kept.push(source); // it passed the checks of an earlier edition
        delete entry.passed;
      }
    });
    refresh();
  }

  async function start() {
    running?.stop();
    openEditor();
    editor.markLine(null);
    printed.replaceChildren();
    block.dataset.state = "running";
    button("stop").hidden = false;
    const source = editor.code;
    const job = { kind, id: name, source, work: passedWork(), lang: Workshop.lang };
    const run = (running = Python.run(job, showPhase, print));
    const { verdict, failure } = await run.outcome;
    if (run !== running) return; // a later press has taken its place
    running = null;
    if (document.activeElement === button("stop")) buttons.firstChild.focus();
    button("stop").hidden = true;
    if (kind === "task" && verdict) record(source, verdict.passed);
    if (verdict) showVerdict(verdict, source);
    else showFailure(failure);
    block.dataset.state = verdict?.passed ? "passed" : "failed";
  }

  const actions = {
    check: start,
    run: start,
    stop: () => running?.stop(),
    edit: () => (openEditor(), editor.area.focus()),
    solution: () => replaceCode(solution),
    reset: () => replaceCode(starter),
    restore,
  };
  buttons.append(make("button", { type: "button", className: "md-button" }));
  buttons.lastChild.dataset.action = "restore";
  for (const pressed of buttons.children) {
    pressed.addEventListener("click", () => {
      actions[pressed.dataset.action]();
      if (pressed.hidden && document.activeElement !== editor.area) buttons.firstChild.focus();
    });
  }
  editor.area.addEventListener("input", () => {
    save(true);
    Python.prepare(kind, passedWork);
    if (block.dataset.state === "passed" && kind === "task") showStanding();
  });
  block.append(warning, printed, report);
  SavedWork.watch(follow);
});
