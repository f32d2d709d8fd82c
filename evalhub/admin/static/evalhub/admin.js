// Behaviour shared by every page. It is driven by data attributes, since inline scripts are refused.
(() => {
  const getShellData = () => document.querySelector(".eh-shell")?.dataset ?? {};
  const on = (type, selector, handle) =>
    document.addEventListener(type, (event) => {
      const target = event.target.closest?.(selector);
      if (target) handle(target, event);
    });
  const getOpenMenus = () => document.querySelectorAll(".eh-menu[open]");

  // Requests name the instance that the page shows, whatever another tab has switched to since.
  document.addEventListener("htmx:config:request", ({ target, detail }) => {
    const { request } = detail.ctx;
    request.headers["X-Evalhub-Instance"] = getShellData().instance;
    request.headers["X-CSRFToken"] = getShellData().csrf;
    request.timeout = 0; // an import or a test request may outlast htmx's 60 s
    // data-params="a,b" sends only those fields of the form, which may hold typed secrets.
    const names = target.dataset?.params?.split(",");
    for (const name of names ? [...request.body.keys()] : []) {
      if (!names.includes(name)) request.body.delete(name);
    }
  });
  on("submit", "form[method=post]", (form, event) => {
    if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
    if (!getShellData().instance) return;
    const url = new URL(form.getAttribute("action") ?? "", location.href);
    url.searchParams.set("instance", getShellData().instance);
    form.setAttribute("action", url);
  });

  const showRequestError = (text) => {
    const notice = document.getElementById("request-failed");
    notice.textContent = text;
    notice.hidden = !text;
  };
  document.addEventListener("htmx:error", () => showRequestError("The server cannot be reached."));
  // Neither an error page nor the login page is swapped in.
  document.addEventListener("htmx:before:swap", (event) => {
    const { ok, status, url } = event.detail.ctx.response.raw;
    const isLoggedOut = new URL(url).pathname === "/admin/login/";
    showRequestError(ok ? "" : `The server answered with status ${status}.`);
    if (!ok || isLoggedOut) event.preventDefault();
    if (isLoggedOut) location.reload();
  });

  on("click", "[data-copy]", async (button) => {
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(button.dataset.copy);
    } else {
      // Plain HTTP off localhost has no clipboard API.
      const area = Object.assign(document.createElement("textarea"), { value: button.dataset.copy });
      button.after(area);
      area.select();
      document.execCommand("copy");
      area.remove();
    }
    button.firstElementChild.textContent = "check";
    setTimeout(() => (button.firstElementChild.textContent = "content_copy"), 1500);
  });

  on("click", "[data-tab]", (tab) => {
    const group = tab.closest("[data-tabs]");
    for (const part of group.querySelectorAll("[data-tab], [data-pane]")) {
      if (part.closest("[data-tabs]") !== group) continue;
      if (part.dataset.pane) part.hidden = part.dataset.pane !== tab.dataset.tab;
      else part.setAttribute("aria-current", part === tab);
    }
  });

  document.addEventListener("click", ({ target }) =>
    getOpenMenus().forEach((menu) => (menu.open = menu.contains(target))),
  );
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      for (const menu of getOpenMenus()) {
        menu.open = false;
        menu.firstElementChild.focus();
      }
    }
    const search = document.querySelector(".eh-search");
    if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
      event.preventDefault();
      search.focus();
    }
  });

  // Unfold hides the page until Alpine has started, which defeats autofocus.
  addEventListener("load", () => {
    if (document.activeElement === document.body) document.querySelector("[autofocus]")?.focus();
  });

  on("change", "#action-toggle", (all) =>
    all.form.querySelectorAll(".action-select").forEach((box) => (box.checked = all.checked)),
  );

  on("click", "[data-add-row]", (button) => {
    const template = button.closest("[data-rows]").querySelector("template");
    template.before(template.content.cloneNode(true));
    template.previousElementSibling.querySelector("input").focus();
  });
  on("click", "[data-remove-row]", (button) => {
    const rows = button.closest("[data-rows]");
    button.parentElement.remove();
    rows.querySelector("[data-add-row]").focus();
    rows.dispatchEvent(new Event("input", { bubbles: true }));
  });

  // After a rejected save, scroll to the first error, even if its section was collapsed.
  const showFirstError = () => {
    const field = document.querySelector(".eh-field.invalid");
    field?.closest("details")?.setAttribute("open", "");
    (field ?? document.querySelector("#editor > .error"))?.scrollIntoView({ block: "center" });
    field?.querySelector(":is(input, select, textarea):not([hidden])")?.focus();
  };
  addEventListener("load", showFirstError);
  on("htmx:after:settle", "#editor", (form, { target }) => target === form && setTimeout(showFirstError));

  on("htmx:after:settle", "[data-reveal]", (part, { target }) => {
    if (target === part) part.scrollIntoView({ block: "nearest", behavior: "smooth" });
  });

  // #live[data-refresh="seconds"] reloads itself, unless someone is selecting or tabbing in it.
  const refresh = async () => {
    const live = document.querySelector("#live[data-refresh]");
    if (!live) return;
    const inUse = live.contains(document.activeElement) || !getSelection().isCollapsed;
    if (!document.hidden && !inUse) {
      const swap = { source: live, target: live, select: "#live", swap: "outerHTML" };
      await htmx.ajax("GET", location.href, swap).catch(() => {});
    }
    setTimeout(refresh, live.dataset.refresh * 1000);
  };
  addEventListener("load", () => setTimeout(refresh, 1000));

  // data-show-when="type=llm,code" shows an element while that field has one of those values.
  const updateConditionalFields = () => {
    for (const part of document.querySelectorAll("[data-show-when]")) {
      const [name, values] = part.dataset.showWhen.split("=");
      const selected = part.closest("form").elements[name]?.value;
      part.hidden = !values.split(",").includes(selected);
    }
  };
  for (const type of ["DOMContentLoaded", "change", "htmx:after:settle"]) {
    document.addEventListener(type, updateConditionalFields);
  }
})();
