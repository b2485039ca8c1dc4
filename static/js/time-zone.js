// Tells the server the reader's zone. Signing in comes first, so mail is always shown in it.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `time_zone=${zone}; path=/; max-age=31536000; samesite=lax`;
