// django-allauth's script asks the browser for the passkey, and would report a failure only to the console.
document.addEventListener("allauth.error", (event) => {
  event.preventDefault();
  document.getElementById("passkey-failed").hidden = false;
});

// The form is sent once the browser has answered. Until then, Enter only asks it.
document.getElementById("passkey").form.addEventListener("submit", (event) => event.preventDefault());
