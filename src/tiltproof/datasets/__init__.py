"""Readers of manifests and of public datasets."""
