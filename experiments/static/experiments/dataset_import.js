// The import page. Choices belong to what they were made for, and a preview needs only a file's start.
(() => {
  const dependents = {
    file: ["encoding", "delimiter", "sheet", "header_row", "column", "use"],
    encoding: ["header_row", "column", "use"],
    delimiter: ["column", "use"],
    sheet: ["header_row", "column", "use"],
    header_row: ["column", "use"],
  };

  document.addEventListener("htmx:config:request", ({ detail }) => {
    const { request, sourceEvent } = detail.ctx;
    if (sourceEvent?.type !== "change") return;
    const changed = sourceEvent.target;
    for (const name of dependents[changed.name] ?? []) request.body.delete(name);
    // A detected header row was found under the old delimiter, but 0 is always the user's choice.
    if (changed.name === "delimiter" && request.body.get("header_row") !== "0") request.body.delete("header_row");
    if (changed.name === "file") document.getElementById("import-preview").replaceChildren();

    const input = changed.form.elements.file;
    const [file] = input.files;
    if (file && !/\.xls[xm]$/i.test(file.name)) {
      const start = file.slice(0, Number(input.dataset.previewBytes));
      request.body.set("file", new File([start], file.name));
    }
  });

  // The button stays off until the next page is here, so that a double click imports once.
  const button = () => document.getElementById("import-submit");
  document.addEventListener("htmx:before:request", ({ target }) => {
    document.getElementById("import-problem").replaceChildren();
    if (target.id === "import") button().disabled = true;
  });
  document.addEventListener("htmx:finally:request", ({ target, detail }) => {
    if (target.id === "import") button().disabled = !!detail.ctx.hx?.redirect;
  });

  // Enter in a text option asks for a preview, not for the import.
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && ["header_row", "encoding"].includes(event.target.name)) {
      event.preventDefault();
      event.target.blur();
    }
  });
})();
