/** A key works the control that names it in `data-key`. */

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return event.key === "Escape" && event.target.blur();
  // By the key's place where the layout has no such character.
  const key = /^[a-z0-9]$/i.test(event.key) ? event.key : event.code.match(/^(?:Key|Digit)(.)$/)?.[1];
  const control = key && document.querySelector(`[data-key="${key.toLowerCase()}"]`);
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.click();
  if (control.matches("summary")) control.parentElement.querySelector("input:not([type=hidden]), select")?.focus();
});
