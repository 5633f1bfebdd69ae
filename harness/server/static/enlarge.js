// Shows an image over the whole window on a click or Enter, so that nothing under it moves.

const enlargement = document.getElementById("enlargement");
const ENLARGEABLE = "#stage :is(figure > img, .overlay, .prose img:not(a img))";

function offerEnlarging() {
  enlargement.close();
  for (const picture of document.querySelectorAll(ENLARGEABLE)) {
    const { alt } = picture.querySelector("img") ?? picture;
    picture.tabIndex = 0;
    picture.setAttribute("role", "button");
    picture.setAttribute("aria-label", [alt, enlargement.getAttribute("aria-label")].filter(Boolean).join(": "));
  }
}

function enlarge(picture) {
  const images = picture.matches("img") ? [picture] : [...picture.children];
  const copies = images.map(({ src, alt, style }) => {
    const copy = Object.assign(new Image(), { src, alt });
    copy.style.opacity = style.opacity;
    return copy;
  });
  const frame = enlargement.querySelector("div");
  frame.replaceChildren(...copies);
  frame.style.setProperty("--shape", images[0].naturalWidth / images[0].naturalHeight || 1);
  enlargement.showModal();
  const number = [...document.querySelectorAll(ENLARGEABLE)].indexOf(picture) + 1;
  picture.dispatchEvent(new CustomEvent("enlarged", { bubbles: true, detail: number }));
}

for (const type of ["click", "keydown"]) {
  document.getElementById("stage").addEventListener(type, (event) => {
    const picture = event.target.closest(ENLARGEABLE);
    if (!picture || event.repeat || (type === "keydown" && !["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    enlarge(picture);
  });
}
// The second click of a double click must not shut what the first one opened.
enlargement.addEventListener("click", ({ detail }) => detail < 2 && enlargement.close());
// A number key must not give an answer that the image hides.
enlargement.addEventListener("keydown", (event) => event.stopPropagation());
for (const half of ["stage", "form"]) {
  new MutationObserver(offerEnlarging).observe(document.getElementById(half), { childList: true });
}
offerEnlarging();
