// The source with the parts of a reply and the findings marked on it, and the way from them to the input.
import { $, button, element } from "./dom.js";

export const RANKS = { safe: 0, note: 1, inferred: 2, lossy: 3, error: 4 };

export class Source {
  // The `parts` of a reply cover its text, in order.
  constructor(text, parts = []) {
    this.text = text;
    // The server counts code points; JavaScript counts UTF-16 units, two for an emoji.
    this.offsets = [0];
    for (const character of text) this.offsets.push(this.offsets.at(-1) + character.length);
    this.parts = parts.map((part) => this.placed(part));
  }

  placed(item) {
    const unit = (offset) => this.offsets[Math.min(offset, this.offsets.length - 1)];
    return Object.assign(item, { from: unit(item.start), to: unit(item.end) });
  }

  textOf({ from, to }) {
    return this.text.slice(from, to);
  }

  // Of findings that overlap, each is marked on what those before it have left. One gives way to a riskier one.
  draw(findings) {
    const parts = this.parts.length ? this.parts : [{ to: this.text.length }];
    for (const part of parts) part.mark = element("span", part.kind);
    let done = 0;
    let at = 0;
    // What crosses from one part into the next is split. Gives the first piece.
    const write = (to, nodeOf) => {
      const nodes = [];
      do {
        while (done < to && parts[at].to <= done) at++;
        const from = done;
        done = Math.min(to, parts[at].to);
        nodes.push(nodeOf(this.text.slice(from, done)));
        parts[at].mark.append(nodes.at(-1));
      } while (done < to);
      return nodes[0];
    };
    findings.toSorted((a, b) => a.from - b.from).forEach((finding, index, sorted) => {
      const from = Math.max(finding.from, done);
      const next = sorted[index + 1];
      const to = next && RANKS[next.level] > RANKS[finding.level] ? Math.min(finding.to, next.from) : finding.to;
      finding.mark = null;
      if (to < from || (to === from && finding.to > finding.from)) return;
      write(from, String);
      finding.mark = write(to, (piece) => this.markOf(finding, piece));
    });
    write(this.text.length, String);
    $("marked").replaceChildren(...parts.map((part) => part.mark));
  }

  markOf(finding, piece) {
    const mark = element("mark", finding.level, piece);
    mark.classList.toggle("removed", piece !== "" && finding.replacement === "");
    if (!piece) mark.dataset.shown = finding.replacement || "⟂";
    else if (/^[\n\p{Cf}\p{Cc}]+$/u.test(piece)) mark.dataset.shown = piece === "\n" ? "↵" : "·";
    mark.title = `${finding.rule}: ${finding.message}`;
    mark.addEventListener("click", () => this.select(finding));
    return mark;
  }

  // A row of a list, which leads to a finding or a part.
  rowOf(item, level, ...children) {
    const row = button(level, () => this.select(item), element("b", "", level), ...children);
    row.tabIndex = -1;
    row.addEventListener("focus", () => point(item));
    return element("li", "", row);
  }

  select(item) {
    if ($("input").value !== this.text) return; // its offsets are those of a text that is gone
    point(item);
    // Focusing scrolls to the caret, but not to a range.
    $("input").setSelectionRange(item.from, item.from);
    $("input").focus();
    $("input").setSelectionRange(item.from, item.to);
  }
}

// Scrolls the marked source, but not the page.
function point({ mark }) {
  $("marked").querySelector(".chosen")?.classList.remove("chosen");
  if (!mark) return;
  mark.classList.add("chosen");
  $("marked").scrollTop = mark.offsetTop - $("marked").clientHeight / 2;
}
