import { examples } from "./examples.js";
import { element, markedSource, unitOffsets } from "./marks.js";

const $ = (id) => document.getElementById(id);
const setup = await (await fetch("/api/setup")).json();
const switchedOff = new Set(
  setup.features.filter((f) => !f.enabled && f.dialects.includes(setup.dialect)).map((f) => f.name),
);
const TITLES = { grammar: "Grammar module", "bad-schema": "JSON Schema", timeout: "Too slow", request: "Not sent" };

// One request at a time. What is typed meanwhile goes in the next.
let busy = false;
let stale = false;

async function update() {
  stale = true;
  if (busy) return;
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  while (stale) {
    stale = false;
    const text = $("input").value;
    const answer = await ask(text);
    if (!stale) show(text, answer);
  }
  busy = false;
  document.body.setAttribute("aria-busy", "false");
}

async function ask(text) {
  const body = JSON.stringify({
    text,
    dialect: $("dialect").value,
    without: [...switchedOff],
    schema: $("schema").value,
    grammar: $("grammar").value,
    tree: $("tree-box").open,
  });
  try {
    const response = await fetch("/api/repair", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    return await response.json();
  } catch {
    return { error: { code: "request", message: "No answer came. The server has stopped, or the text is too large." } };
  }
}

function findingsOf(text, answer) {
  const offsets = unitOffsets(text);
  const unit = (offset) => offsets[Math.min(offset, offsets.length - 1)];
  return [
    ...(answer.rewrites ?? []).map((each) => ({ ...each, level: each.risk })),
    ...(answer.notes ?? []).map((each) => ({ ...each, level: "note", rule: each.code })),
    ...(answer.problems ?? []).map((each) => (
      { ...each, level: "error", rule: each.rule ?? each.code, start: each.pos, end: each.pos + 1 }
    )),
  ].map((each) => ({ ...each, from: unit(each.start), to: unit(each.end) })).sort((a, b) => a.from - b.from);
}

function show(text, answer) {
  const findings = text.trim() ? findingsOf(text, answer) : [];
  const [level, message] = statusOf(answer);
  $("status").className = level;
  $("status").textContent = message;
  $("output").textContent = answer.text ?? "";
  $("copy").disabled = answer.text === undefined;
  $("copy").textContent = "Copy";
  $("tree").textContent = answer.tree ?? "";
  $("marked").replaceChildren(markedSource(text, findings, choose));
  $("changes").replaceChildren(...findings.map(listItem));
}

function statusOf({ error, truncated, count, risk, stage, rewrites }) {
  if (error?.code === "empty") return ["", "Paste some text, or choose an example."];
  if (error && error.line === undefined) return ["error", `${TITLES[error.code]}: ${error.message}`];
  if (error) {
    const hint = error.hint ? ` Hint: ${error.hint}.` : "";
    return ["error", `Refused at line ${error.line}, column ${error.column}: ${error.message}.${hint}`];
  }
  if (truncated) return ["lossy", "⚠ The input is cut off. What was open has been closed, but the rest of the data is missing."];
  if (!count) return ["safe", "Valid JSON. Nothing was changed."];
  const listed = rewrites.length < count ? ` The first ${rewrites.length} are shown.` : "";
  const done = stage === "extracted" ? "Extracted" : "Repaired";
  return [risk, `${done} with ${count} change${count === 1 ? "" : "s"}. The worst risk is ${risk}.${listed}`];
}

function listItem(finding) {
  const button = element(
    "button", finding.level,
    element("b", "", finding.level),
    `${finding.line}:${finding.column} ${finding.rule} `,
    element("span", "", finding.message),
  );
  button.type = "button";
  button.addEventListener("click", () => choose(finding));
  return element("li", "", button);
}

function choose(finding) {
  document.querySelector("mark.chosen")?.classList.remove("chosen");
  finding.mark?.classList.add("chosen");
  finding.mark?.scrollIntoView({ block: "nearest" });
  // Focusing scrolls to the caret, but not to a range.
  $("input").setSelectionRange(finding.from, finding.from);
  $("input").focus();
  $("input").setSelectionRange(finding.from, finding.to);
}

function drawFeatures() {
  $("features").replaceChildren(...setup.features.map((feature) => {
    const box = Object.assign(element("input"), { type: "checkbox", value: feature.name });
    box.disabled = feature.dialects.length > 0 && !feature.dialects.includes($("dialect").value);
    box.checked = !box.disabled && !switchedOff.has(feature.name);
    box.addEventListener("change", () => {
      switchedOff[box.checked ? "delete" : "add"](feature.name);
      update();
    });
    return Object.assign(element("label", "", box, ` ${feature.name}`), { title: feature.summary });
  }));
}

function loadExample() {
  const example = examples[$("example").value];
  $("input").value = example.text;
  $("schema").value = example.schema ?? "";
  $("grammar").value = example.ruby ? setup.ruby : "";
  $("schema-box").open = Boolean(example.schema);
  $("grammar-box").open = $("tree-box").open = Boolean(example.ruby);
  update();
}

$("example").append(...Object.keys(examples).map((name) => new Option(name)));
$("dialect").append(...setup.dialects.map((name) => new Option(name, name, false, name === setup.dialect)));
$("example").addEventListener("change", loadExample);
$("dialect").addEventListener("change", () => { drawFeatures(); update(); });
$("tree-box").addEventListener("toggle", update);
for (const id of ["input", "schema", "grammar"]) $(id).addEventListener("input", update);
$("copy").addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText($("output").textContent);
    $("copy").textContent = "Copied";
  } catch {
    getSelection().selectAllChildren($("output"));
    $("copy").textContent = "Selected: press Ctrl+C";
  }
});
drawFeatures();
loadExample();
