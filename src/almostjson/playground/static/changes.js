// The findings: marked on the source, and listed with the riskiest first.
import { $, button, element, enterAt, rove } from "./dom.js";

const RANKS = { safe: 0, note: 1, inferred: 2, lossy: 3, error: 4 };
let findings = [];
let unlisted = 0;

export function showFindings(text, answer) {
  findings = text.trim() ? findingsOf(text, answer) : [];
  unlisted = (answer.count ?? 0) - (answer.rewrites?.length ?? 0);
  $("marked").replaceChildren(markedSource(text));
  findings.sort((a, b) => RANKS[b.level] - RANKS[a.level]);
  list();
}

function findingsOf(text, answer) {
  // The server counts code points; JavaScript counts UTF-16 units, two for an emoji.
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  const unit = (offset) => offsets[Math.min(offset, offsets.length - 1)];
  return [
    ...(answer.problems ?? []).map((each) => (
      { ...each, level: "error", rule: each.rule ?? each.code, start: each.pos, end: each.pos + 1 }
    )),
    ...(answer.rewrites ?? []).map((each) => ({ ...each, level: each.risk })),
    ...(answer.notes ?? []).map((each) => ({ ...each, level: "note", rule: each.code })),
  ].map((each) => ({ ...each, from: unit(each.start), to: unit(each.end) })).sort((a, b) => a.from - b.from);
}

// Of findings that overlap, each is marked on what those before it have left. One gives way to a riskier one.
function markedSource(text) {
  const fragment = document.createDocumentFragment();
  let done = 0;
  findings.forEach((finding, at) => {
    const from = Math.max(finding.from, done);
    const next = findings[at + 1];
    const to = next && RANKS[next.level] > RANKS[finding.level] ? Math.min(finding.to, next.from) : finding.to;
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

function list() {
  const words = $("filter").value.trim().toLowerCase();
  const shown = findings.filter(({ level, rule, path, message }) => (
    RANKS[level] >= RANKS[$("least").value] && `${level} ${rule} ${path ?? ""} ${message}`.toLowerCase().includes(words)
  ));
  $("changes").replaceChildren(...shown.map(listItem));
  enterAt($("changes"), $("changes").querySelector("button"));
  const total = findings.length + unlisted;
  $("listed").textContent = shown.length < total ? `${shown.length.toLocaleString("en")} of ${total.toLocaleString("en")}` : "";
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
  point(finding);
  // Focusing scrolls to the caret, but not to a range.
  $("input").setSelectionRange(finding.from, finding.from);
  $("input").focus();
  $("input").setSelectionRange(finding.from, finding.to);
}

rove($("changes"), "button");
$("least").addEventListener("change", list);
$("filter").addEventListener("input", list);
