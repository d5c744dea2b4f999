"""Recipes for the forensic networks that Tiltproof ships."""
