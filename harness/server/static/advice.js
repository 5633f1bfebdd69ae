// Advice that is held back stands, hidden, just after its trigger: a button, or a note of the wait.

function reveal(trigger) {
  const content = trigger.nextElementSibling;
  trigger.hidden = true;
  content.hidden = false;
  return content;
}

// Once a trial is answered its wait is over, and advice that was not opened stays shut.
function restoreAdvice(area, { isOpened, continues }) {
  for (const button of area.querySelectorAll("[data-reveal]")) {
    button.disabled = Boolean(continues);
    if (isOpened) reveal(button);
  }
  if (continues) area.querySelectorAll("[data-wait]").forEach(reveal);
}

// Gives the time to wait, and the timer that ends it.
function awaitAdvice(area, elapsed = 0) {
  const note = area.querySelector("[data-wait]:not([hidden])");
  const wait = Math.max(Number(note?.dataset.wait ?? 0) - elapsed, 0);
  return { wait, timer: note && setTimeout(() => reveal(note), wait) };
}
