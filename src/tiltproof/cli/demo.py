"""`tiltproof demo`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tiltproof.cli.profiles import summary
from tiltproof.cli.terminal import progress_bar, say
from tiltproof.cli.verdict_table import print_verdicts

TYPE_SEED = 2
ENROLLED_CLIPS = 5
TRIALS = ("genuine", "copy_without_holo", "pseudo_holo_copy", "swap", "leaf_holo", "photo_replacement")


def demo(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")] = Path(
        "tiltproof-demo"
    ),
) -> None:
    """Film a fictional card, enrol it, then verify a genuine clip and five attacks."""
    from tiltproof import Input, Profile, Verifier, enroll
    from tiltproof.engine.inputs import in_parallel
    from tiltproof.report.capture import write_report
    from tiltproof.simulate.clips import Shot
    from tiltproof.simulate.conditions import Conditions
    from tiltproof.simulate.presentations import DocumentType

    document_type = DocumentType(TYPE_SEED, width_px=720)
    names = [("genuine", f"enrol/holder-{n + 1}.mp4") for n in range(ENROLLED_CLIPS)]
    names += [(species, f"verify/{species}.mp4") for species in TRIALS]

    def film(holder: int) -> Path:
        species, name = names[holder]
        conditions = replace(Conditions.draw(holder), duration_s=5)
        return Shot(document_type, holder, species, conditions, fps=12).save(output / name)

    clips = []
    with progress_bar("Filming simulated clips") as advance:
        for clip in in_parallel(film, range(len(names))):
            clips.append(clip)
            advance(len(clips), len(names))

    profile_path = output / "specimen.profile"
    enroll(clips[:ENROLLED_CLIPS]).save(profile_path)
    profile = Profile.load(profile_path)
    say(*summary(profile), "")

    verifier = Verifier(profile)
    examinations = [verifier.examine(Input(clip)) for clip in clips[ENROLLED_CLIPS:]]
    for examination in examinations:
        write_report(examination, output / "reports")
    print_verdicts(e.result.model_copy(update={"source": Path(e.result.source).name}) for e in examinations)
    say("", f"The clips are simulated. Open the pages in {output / 'reports'} to see why.")
