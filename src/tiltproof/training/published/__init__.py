"""How each published hologram method is trained. One file a method."""
