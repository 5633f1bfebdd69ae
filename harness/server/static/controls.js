// Makes sliders and rankings respond.

// This runs on the way down, so that the draft which is kept next has the change.
document.addEventListener("input", ({ target }) => {
  if (target.matches("#form [type=range]")) showSlider(target, true);
  if (!target.matches("#form .ranking input")) return;
  const values = tickedBeside(target).map(({ value }) => value);
  for (const box of boxesBeside(target)) showPlace(box, values);
}, true);

// A browser reports no change for a press on the hidden handle, nor on iOS for a tap on the line.
let pressed = null;
document.addEventListener("pointerdown", ({ target, button }) => (pressed = button === 0 ? target : null));
document.addEventListener("pointerup", ({ target: slider, clientX }) => {
  if (slider !== pressed || !slider.matches("#form .unset")) return;
  const { left, right, width } = slider.getBoundingClientRect();
  const share = (getComputedStyle(slider).direction === "rtl" ? right - clientX : clientX - left) / width;
  slider.value = Number(slider.min) + share * (slider.max - slider.min);
  for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }));
});
