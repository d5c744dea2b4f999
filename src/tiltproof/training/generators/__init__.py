"""Learns to turn bona fide patches into attack patches. Nothing here can make a document."""
