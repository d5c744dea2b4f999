"""Profiles, calibration, enrolment and verification."""
