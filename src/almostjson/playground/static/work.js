// Keeps the work in this browser, with what an example replaced.

const KEY = "almostjson-playground";
const MOST_UNDOS = 10;

export class Shelf {
  // `blank` has every field of a piece of work, with the dialect and features that the server started with.
  constructor(blank) {
    this.blank = blank;
    this.server = JSON.stringify([blank.dialect, blank.without]);
    this.earlier = [];
    this.cleared = null;
  }

  load() {
    try {
      const { work, earlier, server } = JSON.parse(localStorage.getItem(KEY));
      this.earlier = earlier.map((each) => this.complete(each));
      // Flags that the server was newly started with win over the saved choice.
      const { dialect, without } = server === this.server ? work : this.blank;
      return this.complete({ ...work, dialect, without });
    } catch {
      return null;
    }
  }

  complete(work) {
    const fits = (name, value) => work[name]?.constructor === value.constructor;
    return Object.fromEntries(Object.entries(this.blank).map(([name, value]) => [name, fits(name, value) ? work[name] : value]));
  }

  // Whether the browser took it. If it is short of room, the work matters more than the undos.
  save(work) {
    for (const earlier of [this.earlier, []]) {
      try {
        localStorage.setItem(KEY, JSON.stringify({ work, earlier, server: this.server }));
        return true;
      } catch {
        continue;
      }
    }
    return false;
  }

  // Leafing through the examples must not push someone's own work out of reach.
  setAside(work) {
    if (work.example && this.canUndo) return;
    this.earlier = [...this.earlier, work].slice(-MOST_UNDOS);
  }

  // The work can be brought back until the page is left, but is never stored again unasked.
  clear(work) {
    this.earlier = [];
    if (work.input || work.grammar || work.schema || work.tools) this.cleared = work;
    try {
      localStorage.removeItem(KEY);
    } catch {
      // Where storage is forbidden, nothing was kept.
    }
  }

  get canUndo() {
    return this.earlier.length > 0 || this.cleared !== null;
  }

  undo() {
    if (this.earlier.length) return this.earlier.pop();
    const work = this.cleared;
    this.cleared = null;
    return work;
  }
}
