"""The HTTP API, which follows LibreTranslate's, and the web page. `docs/serving.md` is its guide."""
