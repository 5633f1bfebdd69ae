// Shows the server's markup, and sends back the `data-send` of what is clicked or chosen.

const ASK_AGAIN_MS = 5000;

export default ({ data, parentElement, setTriggerValue }) => {
  let view = parentElement.querySelector(".view");
  if (!view) {
    view = parentElement.appendChild(document.createElement("div"));
    view.className = "view";
  }
  const send = (json) => json && setTriggerValue("sent", JSON.parse(json));
  view.onclick = (event) => send(event.target.closest("[data-send]")?.dataset.send);
  view.onchange = ({ target }) => target.matches("select") && send(target.value);
  view.onsubmit = (event) => {
    event.preventDefault();
    submit(view, event.target, (values) => setTriggerValue("sent", values));
  };
  view.oninput = () => clearTimeout(view.timer);
  if (view.shown !== data) {
    redraw(view, data);
    view.querySelectorAll("form").forEach(keepDraft);
  }
  const clock = view.querySelector("[data-seconds]");
  if (clock) runClock(view, clock, () => setTriggerValue("sent", [])); // The server decides.
};

// A message is lost if the server is away, so a form is sent until it is answered or edited.
function submit(view, form, send) {
  clearTimeout(view.timer);
  if (!form.isConnected) return;
  send([...new FormData(form).values()]);
  view.timer = setTimeout(() => submit(view, form, send), ASK_AGAIN_MS);
}

// Streamlit cleans up after the last drawing only, so a timer itself ends when its clock has gone.
function runClock(view, clock, onLate) {
  clearTimeout(view.timer);
  const tick = () => {
    if (!clock.isConnected) return;
    const left = Math.max(0, Math.ceil(clock.dataset.seconds - (Date.now() - view.shownAt) / 1000));
    clock.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    clock.classList.toggle("short", left <= 60);
    if (!left) onLate();
    view.timer = setTimeout(tick, left ? 1000 : ASK_AGAIN_MS);
  };
  tick();
}

// A form's `data-draft` names its place in storage. The page clears that once the activity is over.
function keepDraft(form) {
  const key = form.dataset.draft;
  try {
    const kept = JSON.parse(localStorage.getItem(key)) ?? {};
    for (const field of form.elements) field.value = kept[field.name] ?? field.value;
  } catch {} // Storage can be refused or full. The form then works without it.
  form.oninput = () => {
    try {
      localStorage.setItem(key, JSON.stringify(Object.fromEntries(new FormData(form))));
    } catch {}
  };
}

// New markup keeps the reader's place: scrolling, open folds, and the keyboard's focus.
function redraw(view, html) {
  const all = (selector) => [...view.querySelectorAll(selector)];
  const scrolled = all(".scrolls").map((box) => box.scrollTop);
  const opened = all("details").map((fold) => fold.open);
  const focused = view.getRootNode().activeElement?.id;
  const subject = view.querySelector("[data-subject]")?.dataset.subject;
  const isFirst = view.shown === undefined;
  Object.assign(view, { innerHTML: html, shown: html, shownAt: Date.now() });
  all("details").forEach((fold, n) => (fold.open ||= Boolean(opened[n])));
  all(".scrolls").forEach((box, n) => (box.scrollTop = scrolled[n] ?? 0));
  if (focused) view.getRootNode().getElementById(focused)?.focus({ preventScroll: true });
  const now = view.querySelector("[data-subject]");
  if (now && now.dataset.subject !== subject && !isFirst) {
    now.focus({ preventScroll: true });
    now.scrollIntoView({ block: "nearest" });
  }
}
