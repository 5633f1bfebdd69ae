// What the browser keeps through a reload.

// Storage can be refused or full. The study then still works for as long as the tab is open.
function storageAt(area, prefix) {
  const attempt = (action) => {
    try {
      return action(window[area]);
    } catch {
      return null;
    }
  };
  return {
    get: (name) => attempt((store) => JSON.parse(store.getItem(prefix + name))),
    set: (name, value) => attempt((store) => store.setItem(prefix + name, JSON.stringify(value))),
    remove: (name) => attempt((store) => store.removeItem(prefix + name)),
    names: () => (attempt(Object.keys) ?? [])
      .filter((key) => key.startsWith(prefix))
      .map((key) => key.slice(prefix.length)),
  };
}

const parameters = Object.fromEntries(new URLSearchParams(location.search));
const isPreview = "preview" in parameters; // Each tab is a new preview.
const deviceStorage = (folder) =>
  storageAt(isPreview ? "sessionStorage" : "localStorage", `realtask/${settings.run}/${folder}`);
const device = deviceStorage("");

// All that is kept of one person is under one prefix, so that all of it can be removed.
const pseudonymOf = (token) => token.split(".")[0];
const prefixOf = (token) => `realtask/${pseudonymOf(token)}/`;
const storageOf = (token, folder = "") => storageAt("localStorage", prefixOf(token) + folder);

function forget(token) {
  for (const area of ["localStorage", "sessionStorage"]) {
    const kept = storageAt(area, prefixOf(token));
    kept.names().forEach(kept.remove);
  }
  window.caches?.delete(prefixOf(token)).catch(() => {});
}

// Answers that the server has not acknowledged. Each step has a key of its own, so that two
// tabs never overwrite each other, and the first answer to a step stands.
class Outbox {
  // It keeps the answers that follow on from the server's `step`. No others could be stored.
  constructor(storage, step) {
    this.storage = storage;
    this.answers = new Map();
    for (let kept; (kept = storage.get(step)); step++) this.answers.set(step, kept);
    for (const name of storage.names()) {
      if (/^\d+$/.test(name) && !this.answers.has(Number(name))) storage.remove(name);
    }
  }

  add(answer) {
    const first = this.storage.get(answer.step) ?? answer;
    this.storage.set(answer.step, first);
    this.answers.set(answer.step, first);
  }

  dropBefore(end) {
    for (const step of [...this.answers.keys()].filter((step) => step < end)) {
      this.answers.delete(step);
      this.storage.remove(step);
    }
  }

  batch() {
    return [...this.answers.values()].sort((a, b) => a.step - b.step).slice(0, 50);
  }
}
