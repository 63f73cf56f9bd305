import { showFindings } from "./changes.js";
import { $, element, enterAt, rove } from "./dom.js";
import { Editor } from "./editor.js";
import { examples } from "./examples.js";
import { showAlternatives, showReadings, showReference, showStatus } from "./panels.js";
import { Shelf } from "./work.js";

const setup = await (await fetch("/api/setup")).json();
const BLANK = {
  example: "", input: "", grammar: "", schema: "", tools: "", mode: "value", coerce: false, last: false, tab: "changes",
  dialect: setup.dialect,
  without: setup.features.filter((f) => !f.enabled && f.dialects.includes(setup.dialect)).map((f) => f.name),
};
const TEXTS = ["input", "grammar", "schema", "tools"];
const CHOICES = ["mode", "dialect", "coerce", "last"];
const editors = Object.fromEntries(["grammar", "schema", "tools"].map((id) => [id, new Editor($(id))]));
const tabs = [...$("tabs").children];
const shelf = new Shelf(BLANK);
const KEPT = $("kept").textContent;
let work = BLANK;

// One request at a time. What is typed meanwhile goes in the next.
let busy = false;
let stale = false;

async function update() {
  stale = true;
  $("copy").disabled = true;
  $("copy").textContent = "Copy";
  if (busy) return;
  setBusy(true);
  try {
    while (stale) {
      stale = false;
      const text = work.input;
      const answer = await ask(work);
      if (!stale) show(text, answer);
    }
  } finally {
    setBusy(false);
  }
}

function setBusy(isBusy) {
  busy = isBusy;
  document.body.setAttribute("aria-busy", isBusy);
}

async function ask({ input, dialect, without, grammar, schema, tools, mode, coerce, last, tab }) {
  const body = JSON.stringify({
    text: input, dialect, without, grammar, schema, tools, coerce, last,
    calls: mode === "calls", tree: tab === "tree", readings: tab === "readings",
  });
  try {
    const response = await fetch("/api/repair", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    return await response.json();
  } catch {
    return { error: { code: "request", message: "No answer came. The server has stopped, or the text is too large." } };
  }
}

function show(text, answer) {
  showStatus(answer);
  $("output").textContent = answer.text ?? "";
  $("copy").disabled = answer.text === undefined;
  showAlternatives(answer);
  showFindings(text, answer);
  showReadings(answer);
  for (const [box, editor] of Object.entries(editors)) editor.mark((answer.remarks ?? []).filter((each) => each.box === box));
}

// Every change to the work comes through here.
function change(fields, { asks = true, saves = true } = {}) {
  work = { ...work, ...fields };
  if (saves) $("kept").textContent = shelf.save(work) ? KEPT : "⚠ This browser will not keep your work.";
  drawControls();
  if (asks) update();
}

// Puts in a whole piece of work. One that was saved may name what this server does not have.
function open(other, options) {
  const dialect = setup.dialects.includes(other.dialect) ? other.dialect : setup.dialect;
  const without = other.without.filter((name) => setup.features.some((feature) => feature.name === name));
  for (const id of TEXTS) Object.assign($(id), { value: other[id], selectionEnd: 0, scrollTop: 0 });
  for (const editor of Object.values(editors)) {
    editor.mark([]);
    editor.scroller.scrollTop = 0;
  }
  change({ ...other, dialect, without, tab: $(`${other.tab}-tab`) ? other.tab : BLANK.tab }, options);
}

function drawControls() {
  for (const id of ["example", ...CHOICES]) $(id)[$(id).type === "checkbox" ? "checked" : "value"] = work[id];
  $("undo").disabled = !shelf.canUndo;
  const readsCalls = work.mode === "calls";
  for (const node of [$("schema-title"), editors.schema.root, $("last-label")]) node.hidden = readsCalls;
  for (const node of [$("tools-title"), editors.tools.root]) node.hidden = !readsCalls;
  for (const tab of tabs) {
    const isOpen = tab.id === `${work.tab}-tab`;
    tab.setAttribute("aria-selected", isOpen);
    tab.tabIndex = isOpen ? 0 : -1;
    $(tab.getAttribute("aria-controls")).hidden = !isOpen;
  }
  setup.features.forEach(({ name, dialects }, at) => {
    const box = $("features").children[at].firstChild;
    box.disabled = dialects.length > 0 && !dialects.includes(work.dialect);
    box.checked = !box.disabled && !work.without.includes(name);
  });
  if (!$("features").querySelector('[tabindex="0"]:enabled')) enterAt($("features"), $("features").querySelector(":enabled"));
}

function featureSwitch({ name, summary }) {
  const box = Object.assign(element("input"), { type: "checkbox", value: name, tabIndex: -1 });
  box.addEventListener("change", () => {
    const others = work.without.filter((other) => other !== name);
    change({ without: box.checked ? others : [...others, name] });
  });
  return Object.assign(element("label", "", box, ` ${name}`), { title: summary });
}

function exampleNamed(name) {
  const { module, ...fields } = examples[name];
  return { ...BLANK, dialect: work.dialect, without: work.without, ...fields, grammar: setup[module] ?? "", example: name };
}

async function copy() {
  try {
    await navigator.clipboard.writeText($("output").textContent);
    $("copy").textContent = "Copied";
  } catch {
    getSelection().selectAllChildren($("output"));
    $("copy").textContent = "Selected: press Ctrl+C";
  }
}

$("example").append(...Object.keys(examples).map((name) => new Option(name)));
$("dialect").append(...setup.dialects.map((name) => new Option(name)));
$("features").append(...setup.features.map(featureSwitch));
showReference(setup);
rove($("tabs"), "button");
rove($("features"), "input:enabled");

for (const id of TEXTS) $(id).addEventListener("input", () => change({ [id]: $(id).value, example: "" }));
for (const id of CHOICES) $(id).addEventListener("change", () => change({ [id]: $(id).type === "checkbox" ? $(id).checked : $(id).value }));
// As in the library, tool calls are coerced unless that is switched off.
$("mode").addEventListener("change", () => work.mode === "calls" && change({ coerce: true }));
for (const tab of tabs) {
  const name = tab.id.replace("-tab", "");
  const select = () => name !== work.tab && change({ tab: name }, { asks: name === "tree" || name === "readings" });
  for (const event of ["focus", "click"]) tab.addEventListener(event, select);
}
$("example").addEventListener("change", () => {
  shelf.setAside(work);
  open(exampleNamed($("example").value));
});
$("undo").addEventListener("click", () => open(shelf.undo()));
$("clear").addEventListener("click", () => {
  shelf.clear(work);
  open(BLANK, { saves: false });
});
$("copy").addEventListener("click", copy);

open(shelf.load() ?? exampleNamed(Object.keys(examples)[0]), { saves: false });
