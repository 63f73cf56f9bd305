// Text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function button(className, onClick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick: onClick });
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Makes the controls in a group one Tab stop. The arrow keys, Home and End move between them.
export function rove(group, selector) {
  const controls = () => [...group.querySelectorAll(selector)];
  group.addEventListener("focusin", ({ target }) => target.matches(selector) && enterAt(group, target));
  group.addEventListener("keydown", (event) => {
    const all = controls();
    const at = all.indexOf(event.target);
    const next = {
      ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1,
      PageUp: Math.max(at - 10, 0), PageDown: Math.min(at + 10, all.length - 1), Home: 0, End: all.length - 1,
    }[event.key];
    if (at < 0 || next === undefined || event.altKey) return;
    event.preventDefault();
    all[next]?.focus();
  });
}

// Says which control of a roving group the Tab key reaches.
export function enterAt(group, control) {
  for (const other of group.querySelectorAll('[tabindex="0"]')) other.tabIndex = -1;
  if (control) control.tabIndex = 0;
}
