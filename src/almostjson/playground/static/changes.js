// The list of findings, with the riskiest first, and its filter.
import { $, element, enterAt, rove } from "./dom.js";
import { RANKS, Source } from "./source.js";

const MOST_DRAWN = 2000; // the filter searches them all
let source = new Source("");
let findings = [];

// Gives them, for other panels to list.
export function showFindings(newSource, answer) {
  source = newSource;
  findings = source.text.trim() ? findingsOf(answer) : [];
  draw();
  return findings;
}

function findingsOf({ problems = [], rules, rewrites = [], notes = [] }) {
  return [
    ...problems.map((each) => ({ ...each, level: "error", rule: each.rule ?? each.code, start: each.pos, end: each.pos + 1 })),
    ...rewrites.map(([at, start, end, line, column, path, replacement]) => {
      const [rule, level, message] = rules[at];
      return { rule, level, message, start, end, line, column, path, replacement };
    }),
    ...notes.map((each) => ({ ...each, level: "note", rule: each.code })),
  ].map((each) => source.placed(each)).sort((a, b) => RANKS[b.level] - RANKS[a.level] || a.from - b.from);
}

function draw() {
  const words = $("filter").value.trim().toLowerCase();
  const least = RANKS[$("least").value];
  const matching = findings.filter((each) => (
    RANKS[each.level] >= least
    && `${each.level} ${each.rule} ${each.path ?? ""} ${each.message} ${source.textOf(each)}`.toLowerCase().includes(words)
  ));
  const listed = matching.slice(0, MOST_DRAWN);
  source.draw(findings.length > MOST_DRAWN ? listed : findings);
  // A new list starts at its top, even while its panel is hidden and cannot be scrolled.
  $("changes").replaceWith($("changes").cloneNode());
  $("changes").append(...listed.map((each) => (
    source.rowOf(each, each.level, `${each.line}:${each.column} ${each.rule} `, element("span", "", each.message))
  )));
  enterAt($("changes"), $("changes").querySelector("button"));
  const [shown, found, total] = [listed, matching, findings].map(({ length }) => length.toLocaleString("en"));
  $("listed").textContent = shown !== found ? `first ${shown} of ${found}` : found !== total ? `${found} of ${total}` : "";
}

rove($("changes-panel"), "#changes button");
$("least").addEventListener("change", draw);
$("filter").addEventListener("input", draw);
