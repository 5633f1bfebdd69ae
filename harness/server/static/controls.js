// Makes sliders and rankings respond.

// This runs on the way down, so that the draft which is kept next has the change.
document.addEventListener("input", ({ target }) => {
  if (target.matches("#form [type=range]")) showSlider(target, true);
  if (!target.matches("#form .ranking input")) return;
  const values = tickedBeside(target).map(({ value }) => value);
  for (const box of boxesBeside(target)) showPlace(box, values);
}, true);

// A browser reports no change for a click on the hidden handle, nor on iOS for a tap on the line.
function setSlider(slider, value) {
  slider.value = value;
  for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }));
}
document.addEventListener("click", ({ target, clientX }) => {
  if (!target.matches("#form .unset")) return;
  const { left, right, width } = target.getBoundingClientRect();
  if (clientX < left || clientX > right) return;
  const share = (getComputedStyle(target).direction === "rtl" ? right - clientX : clientX - left) / width;
  setSlider(target, Number(target.min) + share * (target.max - target.min));
});
// A click on the prompt reaches the slider as one on the line would, and must not answer it.
document.addEventListener("click", (event) => {
  const prompt = event.target.closest("#form .slider label");
  if (prompt) event.preventDefault();
  prompt?.control.focus();
});
