import { showFindings } from "./changes.js";
import { $, button, element, enterAt, rove } from "./dom.js";
import { Editor } from "./editor.js";
import { examples } from "./examples.js";
import { showAlternatives, showReadings, showReference, showReply, showStatus, withCode } from "./panels.js";
import { Source } from "./source.js";
import { Store, TEXTS } from "./work.js";

const setup = await (await fetch("/api/setup")).json();
const BLANK = {
  example: "", input: "", grammar: "", schema: "", tools: "", mode: "value", last: false, tab: "changes",
  coerce: false, coerceCalls: true, // as in the library
  dialect: setup.dialect,
  without: setup.features.filter((f) => !f.enabled && f.dialects.includes(setup.dialect)).map((f) => f.name),
};
// Each mode has its own Coerce.
const coerceField = ({ mode }) => (mode === "calls" ? "coerceCalls" : "coerce");
const editors = Object.fromEntries(["grammar", "schema", "tools"].map((id) => [id, new Editor($(id))]));
const tabs = [...$("tabs").children];
const store = new Store(BLANK);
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

async function ask(asked) {
  const { input, dialect, without, grammar, schema, tools, mode, last, tab } = asked;
  const body = JSON.stringify({
    text: input, dialect, without, grammar, schema, tools, last, coerce: asked[coerceField(asked)],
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
  const source = new Source(text, answer.parts);
  showReply(source, answer, showFindings(source, answer));
  showReadings(answer);
  for (const [box, editor] of Object.entries(editors)) editor.mark((answer.remarks ?? []).filter((each) => each.box === box));
}

// Every change to the work comes through here.
function change(fields, { asks = true, saves = true } = {}) {
  work = { ...work, ...fields };
  if (saves) $("kept").textContent = store.save(work) ? KEPT : "⚠ This browser does not keep all your work: its storage is full or off.";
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
  for (const id of ["example", "mode", "dialect"]) $(id).value = work[id];
  $("coerce").checked = work[coerceField(work)];
  $("last").checked = work.last;
  $("undo").disabled = !store.canUndo;
  $("redo").disabled = !store.canRedo;
  const readsCalls = work.mode === "calls";
  for (const node of [...document.querySelectorAll(".of-value"), editors.schema.root]) node.hidden = readsCalls;
  for (const node of [...document.querySelectorAll(".of-reply"), editors.tools.root]) node.hidden = !readsCalls;
  const chosen = $(`${work.tab}-tab`);
  for (const tab of tabs) {
    const isOpen = tab === (chosen.hidden ? tabs[0] : chosen);
    tab.setAttribute("aria-selected", isOpen);
    tab.tabIndex = isOpen ? 0 : -1;
    $(tab.getAttribute("aria-controls")).hidden = !isOpen;
  }
  drawFeatures();
}

function drawFeatures() {
  const off = [];
  setup.features.forEach(({ name, dialects }, at) => {
    const box = $("features").children[at].firstChild;
    const isInDialect = !dialects.length || dialects.includes(work.dialect);
    box.setAttribute("aria-disabled", !isInDialect); // a disabled box could not be reached, to read about it
    box.checked = isInDialect && !work.without.includes(name);
    if (isInDialect && !box.checked) off.push(name);
  });
  $("off").hidden = !off.length;
  $("off").replaceChildren("Switched off:", ...off.map((name) => (
    Object.assign(button("warning", () => switchFeature(name, true), name, " ✕"), { ariaLabel: `Switch ${name} on` })
  )));
}

function switchFeature(name, isOn) {
  const others = work.without.filter((other) => other !== name);
  change({ without: isOn ? others : [...others, name] });
}

function featureSwitch({ name, summary, dialects }) {
  const box = Object.assign(element("input"), { type: "checkbox", value: name, tabIndex: -1 });
  box.addEventListener("click", (event) => (box.ariaDisabled === "true" ? event.preventDefault() : switchFeature(name, box.checked)));
  const where = element("em", "", ` Only in ${dialects.join(", ")}.`);
  return element("label", "", box, element("code", "", name), element("span", "quiet", ...withCode(summary), where));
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
rove($("tabs"), "button:not([hidden])");
rove($("features"), "input");
enterAt($("features"), $("features").querySelector("input"));
rove($("reply"), "button");

for (const id of TEXTS) $(id).addEventListener("input", () => change({ [id]: $(id).value, example: "" }));
for (const id of ["mode", "dialect"]) $(id).addEventListener("change", () => change({ [id]: $(id).value }));
$("coerce").addEventListener("change", () => change({ [coerceField(work)]: $("coerce").checked }));
$("last").addEventListener("change", () => change({ last: $("last").checked }));
for (const tab of tabs) {
  const name = tab.id.replace("-tab", "");
  const select = () => name !== work.tab && change({ tab: name }, { asks: name === "tree" || name === "readings" });
  for (const event of ["focus", "click"]) tab.addEventListener(event, select);
}
$("example").addEventListener("change", () => {
  store.setAside(work);
  open(exampleNamed($("example").value));
});
$("undo").addEventListener("click", () => open(store.undo(work)));
$("redo").addEventListener("click", () => open(store.redo(work)));
$("clear").addEventListener("click", () => {
  store.clear(work);
  open(BLANK, { saves: false });
});
$("as-reply").addEventListener("click", () => change({ mode: "calls", tab: "reply" }));
$("copy").addEventListener("click", copy);

open(store.load() ?? exampleNamed(Object.keys(examples)[0]), { saves: false });
