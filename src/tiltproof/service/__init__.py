"""The HTTP service, and the page that guides a holder through a capture."""
