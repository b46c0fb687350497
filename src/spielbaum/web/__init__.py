"""The browser's server: a JSON API over the library, and a page that holds no rules."""
