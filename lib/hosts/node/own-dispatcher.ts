// Importing undici sets the dispatcher of every `fetch` in the process, unless Node has set its own by then. This makes
// Node do so. Its `fetch` repeats a `Content-Length` that the caller gave, and a newer dispatcher refuses that.
new Headers();
