// Puts an Ace editor over each textarea[data-editor]. The textarea keeps the value and its events.
(() => {
  const OPEN_PLACEHOLDER = /\{\{\s*([\w.[\]-]*)$/;

  // A preview can bring its own list, which then follows the sample that it shows.
  const getPlaceholders = (area) => {
    const holder = document.querySelector(`[data-placeholders-for="${area.id}"]`) ?? area;
    return JSON.parse(holder.dataset.placeholders);
  };

  const createCompleter = (area) => ({
    identifierRegexps: [/[\w.[\]-]/],
    getCompletions(editor, session, { row, column }, prefix, done) {
      const line = session.getLine(row);
      if (!OPEN_PLACEHOLDER.test(line.slice(0, column))) return done(null, []);
      const names = getPlaceholders(area);
      done(
        null,
        names.map((name, index) => ({ caption: name, value: `${name}}}`, score: -index })),
      );
    },
  });

  const mount = (area) => {
    const mode = area.dataset.editor;
    const host = document.createElement("div");
    host.className = "eh-ace";
    area.after(host);
    area.hidden = true;
    const editor = ace.edit(host, {
      value: area.value,
      useWorker: false, // before the mode, which would start one
      mode: `ace/mode/${mode}`,
      minLines: area.rows,
      maxLines: 32,
      tabSize: mode === "python" ? 4 : 2,
      wrap: mode !== "python",
      indentedSoftWrap: mode === "json",
      showGutter: mode === "python",
      showFoldWidgets: false,
      showPrintMargin: false,
      highlightActiveLine: false,
      behavioursEnabled: mode === "python",
      readOnly: area.matches(":disabled"),
      placeholder: area.placeholder,
      enableBasicAutocompletion: [createCompleter(area)],
    });
    editor.renderer.setPadding(10);
    editor.renderer.setScrollMargin(8, 8);
    editor.textInput.getElement().setAttribute("aria-label", area.labels[0]?.textContent ?? "");
    area.labels[0]?.addEventListener("click", () => editor.focus());

    // Tab leaves the editor. In Python it indents, until Escape is pressed.
    const setTabIndents = (enabled) =>
      editor.commands.bindKeys({ Tab: enabled ? "indent" : null, "Shift-Tab": enabled ? "outdent" : null });
    editor.on("focus", () => setTabIndents(mode === "python"));
    editor.commands.addCommand({ name: "leave", bindKey: "Esc", exec: () => setTabIndents(false) });

    editor.on("change", () => {
      area.value = editor.getValue();
      area.dispatchEvent(new Event("input", { bubbles: true }));
    });
    editor.commands.on("afterExec", ({ command }) => {
      const { row, column } = editor.getCursorPosition();
      const before = editor.session.getLine(row).slice(0, column);
      const offers = OPEN_PLACEHOLDER.test(before) && getPlaceholders(area).length;
      if (command.name === "insertstring" && offers && !editor.completer?.activated) {
        ace.require("ace/autocomplete").Autocomplete.for(editor).autoInsert = false;
        editor.completer.autoSelect = true;
        editor.completer.showPopup(editor);
      }
    });
  };

  const mountAll = () => document.querySelectorAll("[data-editor]:not([hidden])").forEach(mount);
  document.addEventListener("DOMContentLoaded", mountAll);
  document.addEventListener("htmx:after:settle", mountAll);
})();
