// Lets a researcher try one screen as participants get it. Nothing is sent.

const continues = "continues" in document.getElementById("player").dataset;

function reveal(trigger) {
  trigger.hidden = true;
  trigger.nextElementSibling.hidden = false;
}

for (const button of document.querySelectorAll("[data-reveal]")) {
  Object.assign(button, { disabled: continues, onclick: () => reveal(button) });
}
for (const note of document.querySelectorAll("[data-wait]")) {
  setTimeout(reveal, continues ? 0 : note.dataset.wait, note);
}
arrange(document);
window.addEventListener("resize", () => arrange(document));
window.addEventListener("submit", (event) => {
  event.preventDefault();
  readForm(event.target);
});
