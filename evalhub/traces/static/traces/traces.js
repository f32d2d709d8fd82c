// The waterfall's selection and arrow keys, and searches that continue automatically.
(() => {
  const ROW = ".tr-waterfall > a";
  const getSelectedRow = () => document.querySelector(`${ROW}[aria-current]`);
  getSelectedRow()?.scrollIntoView({ block: "nearest" });

  document.addEventListener("htmx:before:request", ({ target }) => {
    if (!target.matches(ROW)) return;
    getSelectedRow()?.removeAttribute("aria-current");
    target.setAttribute("aria-current", "true");
    history.replaceState(null, "", target.href);
  });

  document.addEventListener("keydown", (event) => {
    const row = event.target.closest(ROW);
    const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
    if (!next?.matches(ROW)) return;
    event.preventDefault();
    next.focus();
    next.click();
  });

  document.addEventListener("htmx:after:process", ({ target }) => {
    // Deferred, since htmx is still inside the request that loaded the link.
    setTimeout(() => target.querySelector("[data-autoload]")?.click());
  });

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-submit]")) target.form.requestSubmit();
  });
})();
