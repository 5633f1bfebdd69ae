// On a phone the sidebar covers the page, so following one of its links closes it.
addEventListener("click", ({ target }) => {
  if (innerWidth < 768 && target.closest("[data-testid=stSidebar] a")) {
    document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
  }
});
