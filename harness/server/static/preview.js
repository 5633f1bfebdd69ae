// Lets a researcher try one screen as participants get it. Nothing is sent.

restoreAdvice(document, { continues: "continues" in document.getElementById("player").dataset });
awaitAdvice(document);
for (const button of document.querySelectorAll("[data-reveal]")) button.onclick = () => reveal(button);
arrange(document);
window.addEventListener("resize", () => arrange(document));
window.addEventListener("submit", (event) => {
  event.preventDefault();
  readForm(event.target);
});
