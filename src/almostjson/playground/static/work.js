// Keeps the work in this browser, with all that a button replaced.
//
// A tab reloads from its session storage, which no other tab writes. It also keeps a copy in local storage, under
// a key of its own, from which a new tab starts.

const KEY = "almostjson-playground";
export const TEXTS = ["input", "grammar", "schema", "tools"];

const textsOf = (work) => JSON.stringify(TEXTS.map((name) => work[name]));
const isOwn = (work) => !work.example && TEXTS.some((name) => work[name]);
const piecesOf = ({ earlier, later = [], work }) => [...earlier, ...later, work];

export class Store {
  // `blank` has every field of a piece of work, with the dialect and features that the server started with.
  constructor(blank) {
    this.blank = blank;
    this.server = JSON.stringify([blank.dialect, blank.without]);
    this.earlier = []; // for Undo
    this.later = []; // for Redo
    this.unsaved = []; // for Undo too, but not this tab's to store: other tabs' work, and what was cleared
    this.copy = {}; // the key of the copy in local storage, and when this tab wrote it
  }

  load() {
    const copies = this.copies();
    const own = this.read("sessionStorage", KEY);
    const saved = own ?? copies.at(-1);
    if (!saved) return null;
    if (own) Object.assign(this, { earlier: own.earlier, later: own.later, copy: { key: own.key, time: own.time } });
    // Flags that the server was newly started with win over the saved choice.
    const { dialect, without } = saved.server === this.server ? saved.work : this.blank;
    const work = { ...saved.work, dialect, without };
    this.remember(copies.flatMap(piecesOf).filter(isOwn), [...this.earlier, ...this.later, work]);
    this.write("sessionStorage", KEY, work);
    return work;
  }

  // Whether the browser took all of it.
  save(work) {
    // A duplicated tab starts with the key of its original, and the second of them to write takes a new one.
    const isMine = this.copy.key && this.read("localStorage", this.copy.key)?.time === this.copy.time;
    this.copy = { key: isMine ? this.copy.key : `${KEY}:${crypto.randomUUID()}`, time: Date.now() };
    return [this.write("sessionStorage", KEY, work), this.write("localStorage", this.copy.key, work)].every(Boolean);
  }

  // Leafing through the examples must not push someone's own work out of reach.
  setAside(work) {
    if (isOwn(work) || (work.example && !this.canUndo)) this.earlier.push(work);
  }

  // The work can be brought back until the page is left, but is never stored again unasked.
  clear(work) {
    this.remember([...this.copies().flatMap(piecesOf), ...this.unsaved, ...this.earlier, ...this.later, work], []);
    this.earlier = [];
    this.later = [];
    try {
      sessionStorage.removeItem(KEY);
      for (const key of keysOfCopies()) localStorage.removeItem(key);
    } catch {
      // Where storage is forbidden, nothing was kept.
    }
  }

  get canUndo() {
    return this.earlier.length + this.unsaved.length > 0;
  }

  get canRedo() {
    return this.later.length > 0;
  }

  // Neither drops the work that it replaces: the other brings it back, whatever is typed meanwhile.
  undo(work) {
    this.later.push(work);
    return this.earlier.pop() ?? this.unsaved.pop();
  }

  redo(work) {
    this.earlier.push(work);
    return this.later.pop();
  }

  // Each text once, in its latest place, but for those that are at hand anyway.
  remember(pieces, atHand) {
    const seen = new Set([...atHand, this.blank].map(textsOf));
    this.unsaved = pieces.toReversed().filter((work) => !seen.has(textsOf(work)) && seen.add(textsOf(work))).reverse();
  }

  // The latest last.
  copies() {
    return keysOfCopies().map((key) => this.read("localStorage", key)).filter(Boolean).sort((a, b) => a.time - b.time);
  }

  read(storage, key) {
    try {
      const { work, earlier, later = [], time = 0, ...rest } = JSON.parse(window[storage].getItem(key));
      const complete = (each) => this.complete(each);
      return { ...rest, time, work: complete(work), earlier: earlier.map(complete), later: later.map(complete) };
    } catch {
      return null;
    }
  }

  // If the browser is short of room, the work matters more than the undos.
  write(storage, key, work) {
    for (const [earlier, later] of [[this.earlier, this.later], [[], []]]) {
      try {
        window[storage].setItem(key, JSON.stringify({ work, earlier, later, server: this.server, ...this.copy }));
        return earlier === this.earlier;
      } catch {
        continue;
      }
    }
    return false;
  }

  complete(saved) {
    // Work may have been saved with one Coerce, which was that of its mode.
    const work = saved.mode === "calls" && !("coerceCalls" in saved) ? { ...saved, coerce: false, coerceCalls: saved.coerce } : saved;
    const fits = (name, value) => work[name]?.constructor === value.constructor;
    return Object.fromEntries(Object.entries(this.blank).map(([name, value]) => [name, fits(name, value) ? work[name] : value]));
  }
}

function keysOfCopies() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(KEY));
  } catch {
    return [];
  }
}
