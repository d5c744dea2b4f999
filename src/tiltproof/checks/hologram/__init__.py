"""The default hologram method."""
