"""The published hologram methods, as they run once trained: no torch. docs/methods.md describes each."""
