// Puts one screen on the page, and reports what the person does with it.

const root = document.getElementById("player");
const part = (selector) => root.querySelector(selector);
const [main, stage, formArea] = ["main", "#stage", "#form"].map(part);
const nextFrame = () => new Promise(requestAnimationFrame);

const notices = { connection: "", screen: "", activity: "" };
function notify(about, text) {
  notices[about] = text;
  // The page keeps its height when a notice goes, so that no answer moves under a finger.
  if (part("#notice").textContent) part("footer").style.minHeight = `${part("footer").offsetHeight}px`;
  part("#notice").textContent = Object.values(notices).find(Boolean) ?? "";
}

// A message stands above the screen until the next answer.
const tell = (text) => Object.assign(part("#message"), { textContent: text, hidden: !text });

let awayTotal = 0;
let awaySince = document.hidden ? performance.now() : null;
const timeAway = () => awayTotal + (awaySince === null ? 0 : performance.now() - awaySince);
document.addEventListener("visibilitychange", () => {
  awayTotal = timeAway();
  awaySince = document.hidden ? performance.now() : null;
});

let showing = 0; // Counts screens, so that work for one that has gone can tell.
let current = null; // The screen that takes input, if any.
let slowTimer;
let adviceTimer;

function setReady(ready) {
  root.dataset.ready = ready;
  for (const button of formArea.querySelectorAll("button")) {
    button.setAttribute("aria-disabled", !ready);
  }
}

// Input is ignored at first, and for as long as a burst of clicks lasts, so that a double
// click never answers the next question.
function settle(ms) {
  const screen = current;
  clearTimeout(screen.timer);
  screen.readyAt = Math.max(screen.readyAt, performance.now() + ms);
  setReady(false);
  screen.timer = setTimeout(() => {
    if (current !== screen) return;
    formArea.classList.remove("blocked");
    setReady(true);
  }, screen.readyAt - performance.now());
}

// Nothing can be seen or answered, and a slow wait says why.
function showWaiting(text) {
  showing++;
  current = null;
  setReady(false);
  main.classList.add("waiting");
  clearTimeout(adviceTimer);
  clearTimeout(slowTimer);
  slowTimer = setTimeout(() => notify("screen", text), 400);
}

function reveal(trigger) {
  const content = trigger.nextElementSibling;
  trigger.hidden = true;
  content.hidden = false;
  return content;
}

// Once a trial is answered its wait is over, and advice that was not opened stays shut.
function restoreAdvice({ isOpened, continues }) {
  for (const button of stage.querySelectorAll("[data-reveal]")) {
    button.disabled = Boolean(continues);
    if (isOpened) reveal(button);
  }
  if (continues) stage.querySelectorAll("[data-wait]").forEach(reveal);
}

// A half of `screen` that is left out stays as it is on the page.
async function showScreen(screen, onAnswer) {
  const keepsStage = screen.stage === undefined && screen.form !== undefined;
  showWaiting(settings.wording.loading);
  const mine = showing;
  await picturesOf(screen);
  if (mine !== showing) return;
  if (screen.stage !== undefined) stage.innerHTML = withPictures(screen.stage);
  if (screen.form !== undefined) formArea.innerHTML = withPictures(screen.form);
  if (screen.draft) fillIn(part("#form form"), screen.draft);
  restoreAdvice(screen);
  arrange(formArea);
  setReady(false);
  for (const image of main.querySelectorAll("img")) image.decoding = "sync";
  const late = [...main.querySelectorAll("img")].filter((image) => !image.complete);
  await Promise.allSettled(late.map((image) => image.decode()));
  if (mine !== showing) return;

  clearTimeout(slowTimer);
  notify("screen", "");
  part("footer").style.minHeight = "";
  main.classList.remove("waiting");
  if (keepsStage) formArea.scrollIntoView({ block: "nearest" });
  else window.scrollTo(0, 0);
  const start = keepsStage ? formArea.querySelector("fieldset, input, textarea") : part("h1");
  start?.focus({ preventScroll: true });

  await nextFrame(); // The clock starts with the frame that shows the screen.
  if (mine !== showing) return;
  current = { onAnswer, shownAt: performance.now(), epoch: Date.now(), away: timeAway(), readyAt: 0 };
  const waiting = stage.querySelector("[data-wait]:not([hidden])");
  const wait = Number(waiting?.dataset.wait ?? 0);
  if (waiting) adviceTimer = setTimeout(() => reveal(waiting), wait);
  formArea.classList.toggle("blocked", wait > 0);
  settle(wait + settings.ignoreClicksMs);
}

function answerWith(values) {
  const screen = current;
  current = null;
  screen.onAnswer({
    values,
    rt_ms: Math.round(performance.now() - screen.shownAt),
    away_ms: Math.round(timeAway() - screen.away),
    shown_at_ms: screen.epoch,
  });
}

window.addEventListener("resize", () => arrange(formArea));
formArea.addEventListener("input", ({ target }) => {
  if (main.classList.contains("waiting")) return;
  if (target.type === "radio") arrange(formArea);
  showRefusal(target.closest(".question"));
  root.dispatchEvent(new CustomEvent("typed", { detail: typedIn(target.form) }));
});

formArea.addEventListener("click", (event) => {
  if (root.dataset.ready === "true" || !event.target.closest("button")) return;
  event.preventDefault();
  if (current) settle(settings.ignoreClicksMs);
});

formArea.addEventListener("submit", (event) => {
  event.preventDefault();
  if (root.dataset.ready !== "true" || !current) return;
  const values = readForm(event.target);
  if (!values) return;
  if (event.submitter?.name) values[event.submitter.name] = event.submitter.value;
  answerWith(values);
});

stage.addEventListener("click", (event) => {
  event.target.closest(".several")?.classList.toggle("enlarged");
  const trigger = event.target.closest("[data-reveal]");
  if (!trigger || trigger.disabled || !current) return;
  const detail = Math.round(performance.now() - current.shownAt);
  root.dispatchEvent(new CustomEvent("opened", { detail }));
  reveal(trigger).focus({ preventScroll: true });
});

document.addEventListener("keydown", (event) => {
  const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
  if (isPlain && /^\d$/.test(event.key) && !part("dialog").open) {
    formArea.querySelector(`[aria-keyshortcuts="${event.key}"]`)?.click();
  }
});
