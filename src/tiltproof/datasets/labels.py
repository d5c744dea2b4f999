"""The words for a genuine presentation and for an attack."""

from tiltproof.datasets.tables import canonical

# 0, 1, true and false are absent on purpose: each stands for genuine in one dataset and attack in the next.
GENUINE_WORDS = ("genuine", "bonafide", "authentic", "legit", "live", "real", "origin", "original")
ATTACK_WORDS = ("attack", "fraud", "fake", "forged", "spoof")


def means_attack(label: str) -> bool | None:
    """None for a word that says neither. Plurals count, as folders are often named by them."""
    word = canonical(label).removesuffix("s")
    return word in ATTACK_WORDS if word in GENUINE_WORDS + ATTACK_WORDS else None
