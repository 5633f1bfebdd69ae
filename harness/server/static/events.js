// What happens within screens. It is kept until it is sent and its screen is over.

class Events {
  // `known` are those that the server has, perhaps from another browser.
  constructor(storage, known = []) {
    this.storage = storage;
    this.byStep = new Map(storage.names().map((step) => [Number(step), storage.get(step) ?? []]));
    for (const step of new Set(known.map((event) => event.step))) {
      const theirs = known.filter((event) => event.step === step).slice(this.of(step).length);
      const stored = theirs.map(({ kind, ago_ms }) => ({ kind, epoch: Date.now() - ago_ms, isSent: true }));
      this.keep(step, [...this.of(step), ...stored]);
    }
  }

  // Storage comes first, since another tab may have added to it.
  of(step) {
    return this.storage.get(step) ?? this.byStep.get(step) ?? [];
  }

  keep(step, events) {
    this.byStep.set(step, events);
    this.storage.set(step, events);
  }

  add(step, event) {
    const events = this.of(step);
    if (events.length < settings.eventsAScreen) this.keep(step, [...events, { ...event, epoch: Date.now() }]);
  }

  first(step, kind) {
    return this.of(step).find((event) => event.kind === kind);
  }

  unsent(lastStep = Infinity) {
    const steps = [...this.byStep.keys()].filter((step) => step <= lastStep).sort((a, b) => a - b);
    return steps
      .flatMap((step) => this.of(step).map((event, number) => ({ ...event, step, number })))
      .filter(({ isSent }) => !isSent)
      .slice(0, 1000)
      .map(({ step, number, kind, at_ms, value }) => ({ step, number, kind, at_ms, value }));
  }

  markSent(sent) {
    for (const step of new Set(sent.map((event) => event.step))) {
      const numbers = new Set(sent.filter((event) => event.step === step).map(({ number }) => number));
      this.keep(step, this.of(step).map((event, n) => (numbers.has(n) ? { ...event, isSent: true } : event)));
    }
  }

  dropBefore(first) {
    for (const step of [...this.byStep.keys()]) {
      if (step >= first || this.of(step).some(({ isSent }) => !isSent)) continue;
      this.byStep.delete(step);
      this.storage.remove(step);
    }
  }
}
