// Draws findings on the source. Text only ever enters the page as text nodes.

// The server counts code points; JavaScript counts UTF-16 units, two for an emoji.
export function unitOffsets(text) {
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return offsets;
}

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Findings are sorted. Each gets its `mark`, unless it lies within the one before.
export function markedSource(text, findings, choose) {
  const fragment = document.createDocumentFragment();
  let done = 0;
  for (const finding of findings) {
    if (finding.from < done) continue;
    const source = text.slice(finding.from, finding.to);
    const mark = element("mark", finding.level, source);
    mark.classList.toggle("removed", finding.replacement === "");
    if (!source) mark.dataset.shown = finding.replacement || "⟂";
    else if (/^[\n\p{Cf}\p{Cc}]+$/u.test(source)) mark.dataset.shown = source === "\n" ? "↵" : "·";
    mark.title = `${finding.rule}: ${finding.message}`;
    mark.addEventListener("click", () => choose(finding));
    finding.mark = mark;
    fragment.append(text.slice(done, finding.from), mark);
    done = finding.to;
  }
  fragment.append(text.slice(done));
  return fragment;
}
