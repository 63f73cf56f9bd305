// The status line, and the panels that explain an answer or the grammar.
import { $, counted, element } from "./dom.js";

const TITLES = {
  grammar: "Grammar module", "bad-schema": "JSON Schema", "bad-tools": "Tools",
  timeout: "Too slow", fault: "No answer", request: "Not sent",
};

export function showStatus(answer) {
  const [level, message] = statusOf(answer);
  $("status").className = level;
  $("status").textContent = [message, answer.unfinished].filter(Boolean).join(" ");
  $("has-calls").hidden = !answer.callsInValue;
  $("call-count").textContent = counted(answer.callsInValue ?? 0, "tool call");
  const { count, failed } = answer.examples ?? {};
  $("tried").className = failed ? "warning" : "safe";
  $("tried").textContent = count ? `Examples passed: ${count - failed} of ${count}` : "";
}

function statusOf({ error, truncated, rewrites, counts, risk, stage, calls }) {
  const count = rewrites?.length;
  if (error?.code === "empty") return ["", "Paste some text, or choose an example."];
  if (error && error.line === undefined) return ["error", `${TITLES[error.code]}: ${error.message}`];
  if (error) {
    const read = calls ? `Read ${counted(calls, "call")}, but not another. ` : "";
    const hint = error.hint ? ` Hint: ${error.hint}.` : "";
    return ["error", `${read}Refused at line ${error.line}, column ${error.column}: ${error.message}.${hint}`];
  }
  if (calls === 0) return ["", "There is no tool call in the text."];
  if (truncated) return ["lossy", "⚠ The input is cut off. What was open has been closed, but the rest of the data is missing."];
  if (!count && !calls) return ["safe", "Valid JSON. Nothing was changed."];
  const done = calls ? `Read ${counted(calls, "call")}` : stage === "extracted" ? "Extracted" : "Repaired";
  const risky = ["lossy", "inferred"].filter((each) => counts[each]).map((each) => `${counts[each].toLocaleString("en")} ${each}`);
  return [risk, `${done} with ${counted(count, "change")}${risky.length ? ` (${risky.join(", ")})` : ""}. The worst risk is ${risk}.`];
}

export function showAlternatives({ alternatives = [] }) {
  $("alternatives").hidden = !alternatives.length;
  $("alternatives").replaceChildren(element("h3", "", "It may also mean"), ...alternatives.map(({ part, value }) => (
    element("details", "", element("summary", "", element("code", "", part)), element("pre", "", value))
  )));
}

// The texts are those that `parse_reply` gives. Each quotation, call and error leads to its place.
export function showReply(source, { reasoning, content }, findings) {
  const text = (value) => value.trim() && element("pre", "", value.trimEnd());
  const list = (rows) => rows.length && element("ol", "rows", ...rows);
  const parts = (kind) => list(source.parts.filter((part) => part.kind === kind).map((part) => source.rowOf(part, kind, source.textOf(part).trim())));
  const sections = content === undefined ? {} : {
    "Calls, as written": parts("call"),
    "Errors": list(findings.filter(({ level }) => level === "error").map((each) => source.rowOf(each, "error", each.message))),
    "Quoted calls and markers, which are only text": parts("quotation"),
    "Content": text(content),
    "Reasoning": text(reasoning),
  };
  $("reply").replaceChildren(...Object.entries(sections).flatMap(([title, body]) => (
    [element("h3", "", title), body || element("p", "quiet", "None.")]
  )));
  $("reply").querySelector("button")?.setAttribute("tabindex", 0);
}

export function showReadings({ readings, tree, weighed, withoutSchema, alternatives = [], unfinished }) {
  const remark = (...words) => element("p", "quiet", ...words);
  if (!readings?.length) {
    for (const id of ["tree", "readings"]) $(id).replaceChildren(remark(tree ?? unfinished ?? ""));
    return;
  }
  const [first] = readings;
  const decided = withoutSchema && "The schema decided on this reading.";
  const ofOutput = first.cost === null && "The grammar alone does not give this value, so this is the tree of the strict JSON.";
  const refused = !first.chosen && "The text is refused. This is the tree of its cheapest reading.";
  const caption = [decided, ofOutput, refused].filter(Boolean).join(" ");
  $("tree").replaceChildren(...(caption ? [remark(caption)] : []), tree);

  // Other backslashes, or another value in the text, are rivals too, though the grammar does not price them.
  const known = new Set(readings.map(({ value }) => value));
  const unpriced = [withoutSchema, ...alternatives].filter((each) => each?.value && !known.has(each.value) && known.add(each.value));
  const rows = [...readings, ...unpriced];
  const rule = "Each guess has a cost, and the cheapest reading wins. The text is refused if the dialect does not allow that one, or if another ties with it.";
  const otherwise = withoutSchema?.refused ? ` Without it the text is refused: ${withoutSchema.refused}.` : "";
  $("readings").replaceChildren(
    remark(decided ? decided + otherwise : rule),
    ...rows.map((row) => readingItem(row, withoutSchema)),
    ...(weighed && rows.length > 1 ? [] : [remark(weighed ? "There is no rival reading." : unfinished ?? "")]),
  );
}

function readingItem({ cost = null, chosen, refused, value, rules, tree }, withoutSchema) {
  const [level, verdict] = chosen ? ["safe", withoutSchema ? "chosen by the schema" : "chosen"]
    : refused ? ["error", "not allowed"]
    : ["", value === withoutSchema?.value ? "rival, which wins without the schema" : "rival"];
  const summary = element(
    "summary", level,
    element("b", "", cost === null ? verdict : `cost ${cost}, ${verdict}`),
    element("span", "quiet", rules ? rules.join(", ") || "no rewrite" : ""),
    element("code", "", refused ?? value),
  );
  return element("details", "", summary, element("pre", "tree", tree ?? "It has no cost or tree: it is another value in the text, or has other escapes."));
}

export function showReference({ names, directives, actions, classes, modules }) {
  const table = (title, entries, spell = (name) => name) => [
    element("h3", "", title),
    element("dl", "", ...Object.entries(entries).flatMap(([name, meaning]) => [
      element("dt", "", element("code", "", spell(name))), element("dd", "", ...withCode(meaning)),
    ])),
  ];
  const sources = modules.map(({ file, summary, text }) => element(
    "details", "", element("summary", "", element("code", "", file), element("span", "quiet", ...withCode(summary))), element("pre", "", text),
  ));
  $("reference").replaceChildren(
    ...table("Names to extend or use", names),
    ...table("Directives", directives, (name) => `//@ ${name}`),
    ...table("Actions", actions),
    ...table("In a regular expression, every spelling of", classes, (name) => `(?#${name})`),
    element("h3", "", "Built-in modules"),
    ...sources,
  );
}

export const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? element("code", "", part) : part));
