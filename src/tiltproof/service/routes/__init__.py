"""The endpoints, by who calls them."""
