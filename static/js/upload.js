// The drop zone. The file stays in its input, and is posted again for each preview and for the import.
"use strict";

{
  const form = document.getElementById("upload");
  const input = form.elements.file;
  const preview = document.getElementById("preview");
  const show = (template) => preview.replaceChildren(document.getElementById(template).content.cloneNode(true));

  // This runs before the form posts, so a new file starts without the last one's corrections.
  input.addEventListener("change", (event) => {
    preview.replaceChildren();
    const file = input.files[0];
    if (file && file.size <= Number(form.dataset.most)) return;
    event.stopPropagation();
    if (file) show("too-large");
  });
  // Choosing the same file again, after mending it, must count as a change.
  input.addEventListener("click", () => {
    input.value = "";
    preview.replaceChildren();
  });

  // The input covers the zone, so the browser itself takes the drop.
  for (const type of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(type, () => input.parentElement.classList.toggle("over", type === "dragenter"));
  }

  // Only a configuration's button leaves the page. Enter in a field does not.
  form.addEventListener("submit", (event) => event.submitter || event.preventDefault());
  for (const type of ["htmx:sendError", "htmx:responseError"]) form.addEventListener(type, () => show("not-sent"));
}
