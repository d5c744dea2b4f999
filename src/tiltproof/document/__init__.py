"""From frames to the card: found, tracked and rectified, with its pose, portrait and capture quality."""
