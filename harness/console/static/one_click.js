// Makes a double click, or Enter pressed twice, count once. The page can change between the two,
// and the second would then land on something that nobody has read.
const PAUSE_MS = 500;
const BUTTONS = ":is(.stButton, .stFormSubmitButton, .stDownloadButton) button";
const drop = (event) => {
  event.preventDefault();
  event.stopImmediatePropagation();
};

let beganOnButton = false;
function onClick(event) {
  if (event.detail > 1) return beganOnButton && drop(event);
  const button = event.target.closest(BUTTONS);
  beganOnButton = Boolean(button);
  if (!button) return;
  // Not every touch screen counts taps, so the button's place is also covered for a moment.
  const { left, top, width, height } = button.getBoundingClientRect();
  const cover = document.body.appendChild(document.createElement("div"));
  cover.style.cssText = `position: fixed; z-index: 9999999; cursor: pointer;
    left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
  cover.onclick = drop;
  cover.animate([], PAUSE_MS).onfinish = () => cover.remove();
}

let enterAt = -Infinity;
function onKey(event) {
  if (event.key !== "Enter" || event.target.matches("textarea")) return (enterAt = -Infinity);
  if (event.repeat || event.timeStamp - enterAt < PAUSE_MS) return drop(event);
  enterAt = event.timeStamp;
}

addEventListener("click", onClick, true);
addEventListener("keydown", onKey, true);
addEventListener("input", () => (enterAt = -Infinity), true);
addEventListener("pointerdown", () => (enterAt = -Infinity), true);
