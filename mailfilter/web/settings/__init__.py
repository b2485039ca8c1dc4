"""The settings pages. A new page adds a route to `urls` and a tab to `settings/layout.html`."""
