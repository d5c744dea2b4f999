"""Photo detectors from the literature, one file each."""
