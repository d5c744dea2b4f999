"""Self-contained HTML pages for analysts."""
