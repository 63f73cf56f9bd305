// The findings: marked on the source, and listed with the riskiest first.
import { $, button, element, enterAt, rove } from "./dom.js";

const RANKS = { safe: 0, note: 1, inferred: 2, lossy: 3, error: 4 };
const MOST_DRAWN = 2000; // the filter searches them all
let text = "";
let findings = [];

export function showFindings(source, answer) {
  text = source;
  findings = text.trim() ? findingsOf(answer) : [];
  draw();
}

function findingsOf({ problems = [], rules, rewrites = [], notes = [] }) {
  // The server counts code points; JavaScript counts UTF-16 units, two for an emoji.
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  const unit = (offset) => offsets[Math.min(offset, offsets.length - 1)];
  return [
    ...problems.map((each) => ({ ...each, level: "error", rule: each.rule ?? each.code, start: each.pos, end: each.pos + 1 })),
    ...rewrites.map(([at, start, end, line, column, path, replacement]) => {
      const [rule, level, message] = rules[at];
      return { rule, level, message, start, end, line, column, path, replacement };
    }),
    ...notes.map((each) => ({ ...each, level: "note", rule: each.code })),
  ].map((each) => Object.assign(each, { from: unit(each.start), to: unit(each.end) }))
    .sort((a, b) => RANKS[b.level] - RANKS[a.level] || a.from - b.from);
}

function draw() {
  const words = $("filter").value.trim().toLowerCase();
  const least = RANKS[$("least").value];
  const matching = findings.filter(({ level, rule, path, message, from, to }) => (
    RANKS[level] >= least && `${level} ${rule} ${path ?? ""} ${message} ${text.slice(from, to)}`.toLowerCase().includes(words)
  ));
  const listed = matching.slice(0, MOST_DRAWN);
  $("marked").replaceChildren(markedSource((findings.length > MOST_DRAWN ? listed : findings).toSorted((a, b) => a.from - b.from)));
  // A new list starts at its top, even while its panel is hidden and cannot be scrolled.
  $("changes").replaceWith($("changes").cloneNode());
  $("changes").append(...listed.map(listItem));
  enterAt($("changes"), $("changes").querySelector("button"));
  const [shown, found, total] = [listed, matching, findings].map(({ length }) => length.toLocaleString("en"));
  $("listed").textContent = shown !== found ? `first ${shown} of ${found}` : found !== total ? `${found} of ${total}` : "";
}

// Of findings that overlap, each is marked on what those before it have left. One gives way to a riskier one.
function markedSource(marked) {
  const fragment = document.createDocumentFragment();
  let done = 0;
  marked.forEach((finding, at) => {
    const from = Math.max(finding.from, done);
    const next = marked[at + 1];
    const to = next && RANKS[next.level] > RANKS[finding.level] ? Math.min(finding.to, next.from) : finding.to;
    finding.mark = null;
    if (to < from || (to === from && finding.to > finding.from)) return;
    finding.mark = markOf(finding, text.slice(from, to));
    fragment.append(text.slice(done, from), finding.mark);
    done = to;
  });
  fragment.append(text.slice(done));
  return fragment;
}

function markOf(finding, source) {
  const mark = element("mark", finding.level, source);
  mark.classList.toggle("removed", finding.replacement === "");
  if (!source) mark.dataset.shown = finding.replacement || "⟂";
  else if (/^[\n\p{Cf}\p{Cc}]+$/u.test(source)) mark.dataset.shown = source === "\n" ? "↵" : "·";
  mark.title = `${finding.rule}: ${finding.message}`;
  mark.addEventListener("click", () => choose(finding));
  return mark;
}

function listItem(finding) {
  const item = button(
    finding.level, () => choose(finding),
    element("b", "", finding.level), `${finding.line}:${finding.column} ${finding.rule} `, element("span", "", finding.message),
  );
  item.tabIndex = -1;
  item.addEventListener("focus", () => point(finding));
  return element("li", "", item);
}

// Scrolls the marked source, but not the page.
function point({ mark }) {
  document.querySelector("mark.chosen")?.classList.remove("chosen");
  if (!mark) return;
  mark.classList.add("chosen");
  $("marked").scrollTop = mark.offsetTop - $("marked").clientHeight / 2;
}

function choose(finding) {
  if ($("input").value !== text) return; // its offsets are those of a text that is gone
  point(finding);
  // Focusing scrolls to the caret, but not to a range.
  $("input").setSelectionRange(finding.from, finding.from);
  $("input").focus();
  $("input").setSelectionRange(finding.from, finding.to);
}

rove($("changes-panel"), "#changes button");
$("least").addEventListener("change", draw);
$("filter").addEventListener("input", draw);
