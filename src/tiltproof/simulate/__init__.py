"""Fictional documents, holograms, attacks and cameras."""
