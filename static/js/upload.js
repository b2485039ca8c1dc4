// Refuses a choice of files that is past a limit, before any of it is sent.
document.addEventListener("change", ({ target: input }) => {
  if (!input.matches("input[type=file][data-max-bytes]")) return;
  const { maxBytes, maxFiles, tooLarge, tooMany } = input.dataset;
  // The request is larger than its files, by each one's headers and by the form's other fields.
  const bytes = [...input.files].reduce((sum, file) => sum + file.size + 1024, 1024);
  let problem = "";
  if (input.files.length > Number(maxFiles)) problem = tooMany;
  if (bytes > Number(maxBytes)) problem = tooLarge;
  input.setCustomValidity(problem);
  input.reportValidity();
});
