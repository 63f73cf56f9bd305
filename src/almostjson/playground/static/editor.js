// A textarea with line numbers and remarks. It lies over a copy of its own lines, which wrap as it does.
import { button, element } from "./dom.js";

const LINES_UNDER_A_BUBBLE = 4;

export class Editor {
  constructor(textarea) {
    this.textarea = textarea;
    this.remarks = [];
    this.lines = element("div", "lines");
    this.lines.setAttribute("aria-hidden", "true");
    this.list = Object.assign(element("div", "remarks"), { id: `${textarea.id}-remarks` });
    this.scroller = element("div", "box editor");
    this.root = element("div", "editor-frame", this.scroller, this.list);
    textarea.replaceWith(this.root);
    this.scroller.append(element("div", "sheet", this.lines, textarea));
    Object.assign(textarea, { spellcheck: false, autocomplete: "off" });
    textarea.setAttribute("aria-describedby", this.list.id);
    textarea.addEventListener("input", () => this.draw());
    for (const event of ["keydown", "paste", "blur"]) textarea.addEventListener(event, () => (this.isTyping = event === "keydown"));
    for (const event of ["keyup", "click", "blur"]) textarea.addEventListener(event, () => this.uncoverCaret());
  }

  draw() {
    const lines = document.createDocumentFragment();
    for (const line of this.textarea.value.split("\n")) lines.append(element("div", "", element("span", "", line)));
    this.lines.replaceChildren(lines);
    for (const remark of this.remarks.toReversed()) this.lineOf(remark).className = remark.level;
    const [first] = this.remarks;
    if (first) this.lineOf(first).append(element("p", "bubble", first.message));
    this.uncoverCaret();
  }

  mark(remarks) {
    const isNew = remarks.length && remarks[0].line !== this.remarks[0]?.line;
    this.remarks = remarks;
    this.textarea.setAttribute("aria-invalid", remarks.some((remark) => remark.level === "error"));
    this.list.replaceChildren(...remarks.map((remark) => button(
      remark.level, () => this.goTo(remark), element("b", "", `${remark.line}:${remark.column}`), remark.message,
    )));
    this.draw();
    // The lines must not move away under someone who is typing.
    if (isNew && !this.isTyping) this.reveal(remarks[0]);
  }

  lineOf({ line }) {
    return this.lines.children[line - 1] ?? this.lines.lastChild;
  }

  reveal(remark) {
    this.scroller.scrollTop = this.lineOf(remark).offsetTop - this.scroller.clientHeight / 3;
  }

  goTo(remark) {
    const lines = this.textarea.value.split("\n").slice(0, remark.line);
    // The server counts code points.
    lines.push([...lines.pop()].slice(0, remark.column - 1).join(""));
    const offset = lines.join("\n").length;
    this.textarea.setSelectionRange(offset, offset);
    this.textarea.focus();
    this.reveal(remark);
  }

  // The bubble gives way to someone who is typing beneath it.
  uncoverCaret() {
    const { value, selectionStart } = this.textarea;
    const below = value.slice(0, selectionStart).split("\n").length - (this.remarks[0]?.line ?? 0);
    const isCovered = document.activeElement === this.textarea && below > 0 && below <= LINES_UNDER_A_BUBBLE;
    this.lines.querySelector(".bubble")?.classList.toggle("aside", isCovered);
  }
}
