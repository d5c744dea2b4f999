"""The recipe for the document finder's networks."""
