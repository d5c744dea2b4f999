"""Verifies an archive on Ray, and resumes where it stopped."""
