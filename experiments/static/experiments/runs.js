// A link marked data-return-here leaves for another editor, which returns to this form as it was left.
document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[data-return-here]");
  if (!link) return;
  const form = new FormData(link.closest("form"));
  const back = new URL(location.href);
  for (const name of ["dataset", "scorers", "run_name", "repetitions", "eval_connection"]) {
    back.searchParams.delete(name);
    for (const value of form.getAll(name)) back.searchParams.append(name, value);
  }
  const url = new URL(link.href);
  url.searchParams.set("next", back.pathname + back.search);
  if (form.has("dataset")) url.searchParams.set("dataset", form.get("dataset"));
  link.href = url;
});
