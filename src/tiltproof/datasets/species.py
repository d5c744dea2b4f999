"""The attack species of MIDV-Holo and MIDV-DynAttack, in the five groups of Pouliquen et al."""

GROUPS = {
    "Vanilla": ("copy_without_holo", "pseudo_holo_copy", "photo_holo_copy"),
    "Photo": ("photo_replacement",),
    "Static": ("no_holo", "plastified_lowreflect", "plastified_noholo", "plastified_led", "laser"),
    "Swap": ("swap", "swap_three"),
    "Dynamic": ("plain_holo", "leaf_holo", "double_sticker", "holo_star_world", "holo_completemask"),
}
GROUP_OF = {species: group for group, members in GROUPS.items() for species in members}

# The others come from MIDV-Holo.
DYNATTACK_SPECIES = frozenset(GROUPS["Static"] + GROUPS["Swap"] + GROUPS["Dynamic"])
