// A plain textarea, which every phone's keyboard and screen reader knows, with indentation and a
// row of the keys that a phone hides. An unseen copy of its lines, which wraps as they do, gives
// it its height and its line numbers.
"use strict";

class Editor {
  static INDENT = "    ";
  static KEYS = "()[]:=_,.*-+/@";

  constructor(name, run) {
    const { make, word } = Workshop;
    const area = (this.area = make("textarea", { lang: "en", spellcheck: false, ariaLabel: word("editor", name) }));
    for (const helper of ["autocapitalize", "autocomplete", "autocorrect"]) area.setAttribute(helper, "off");
    this.lines = make("div", { className: "editor-lines", ariaHidden: "true" });
    const help = make("small", { className: "key-help", id: `keys-${name.replace(/\W/g, "-")}` }, word("keys"));
    area.setAttribute("aria-describedby", help.id);
    const box = make("div", { className: "editor-box" }, make("div", {}, this.lines, area));
    this.element = make("div", { className: "editor" }, box, this.keyRow(), help);

    // Tab indents only once the reader is at work here, so that it can also pass through the page.
    let isAtWork = false;
    for (const type of ["input", "pointerup"]) area.addEventListener(type, () => (isAtWork = true));
    area.addEventListener("blur", () => (isAtWork = false));
    area.addEventListener("keydown", (event) => {
      if (event.key === "Escape") isAtWork = false;
      else if (event.key.startsWith("Arrow")) isAtWork = true;
      else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        run();
      } else if (event.key === "Tab" && isAtWork) {
        event.preventDefault();
        this.shiftLines(event.shiftKey ? -1 : 1);
      }
    });
    area.addEventListener("beforeinput", (event) => this.keepIndent(event));
    area.addEventListener("input", () => this.markLine(null));
  }

  get code() {
    return this.area.value;
  }

  set code(text) {
    if (text === this.area.value && this.lines.children.length) return;
    this.area.value = text;
    this.markLine(null);
  }

  markLine(marked) {
    const { make } = Workshop;
    const copy = (line, index) => make("div", { className: index + 1 === marked ? "at-fault" : "" }, make("span", {}, line));
    this.lines.replaceChildren(...this.code.split("\n").map(copy));
  }

  selectLine(line) {
    const lines = this.code.split("\n").slice(0, line);
    const end = lines.join("\n").length;
    this.area.focus();
    this.area.setSelectionRange(end - lines.at(-1).trimStart().length, end);
    this.lines.children[lines.length - 1].scrollIntoView({ block: "center" });
  }

  /** Unlike setting the value, this can be undone. */
  type(text) {
    this.area.focus();
    document.execCommand(text ? "insertText" : "delete", false, text);
  }

  lineStart() {
    return this.code.slice(0, this.area.selectionStart).lastIndexOf("\n") + 1;
  }

  // Not on keydown, which a phone's keyboard does not report.
  keepIndent(event) {
    if (event.inputType !== "insertLineBreak") return;
    const before = this.code.slice(this.lineStart(), this.area.selectionStart);
    const indent = before.match(/^ */)[0] + (/:\s*$/.test(before) ? Editor.INDENT : "");
    event.preventDefault();
    this.type(`\n${indent}`);
  }

  shiftLines(direction) {
    const { selectionStart: start, selectionEnd: end } = this.area;
    const from = this.lineStart();
    const last = Math.max(start, end - 1);
    const to = last + this.code.slice(last).search(/\n|$/);
    const old = this.code.slice(from, to);
    const shifted = direction > 0 ? old.replace(/^/gm, Editor.INDENT) : old.replace(/^ {1,4}/gm, "");
    if (shifted === old) return;
    this.area.setSelectionRange(from, to);
    this.type(shifted);
    const movedEnd = Math.max(from, end + shifted.length - old.length);
    this.area.setSelectionRange(start === end ? movedEnd : from, movedEnd);
  }

  keyRow() {
    const key = (text, onclick, ariaLabel = text) => Workshop.make("button", { type: "button", tabIndex: -1, onclick, ariaLabel }, text);
    return Workshop.make(
      "div",
      { className: "key-row", onmousedown: (event) => event.preventDefault() }, // the keyboard stays open
      key("→", () => this.shiftLines(1), Workshop.word("indent")),
      key("←", () => this.shiftLines(-1), Workshop.word("dedent")),
      ...[...Editor.KEYS].map((sign) => key(sign, () => this.type(sign))),
    );
  }
}
