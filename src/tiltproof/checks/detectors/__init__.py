"""Runs the photo detectors that users train."""
