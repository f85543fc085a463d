"""facegold record"""

import sys

import click

from annotator.core.errors import BadInput
from annotator.core.file_names import Filing
from annotator.management.database import data_option, open_database
from annotator.management.studies import chosen_study, study_option

MICROPHONES = {"linux": "alsa:default", "darwin": "avfoundation::default"}


def _ask(question: str, answers: dict[str, str]) -> str:
    """The first answer is the one that Enter gives."""
    choices = ", ".join(f"{key or 'Enter'} {meaning}" for key, meaning in answers.items())
    while (
        typed := click.prompt(f"{question} ({choices})", "", show_default=False).strip().lower()
    ) not in answers:
        pass
    return typed


@click.command()
@click.argument("participant")
@study_option
@click.option("--group", default="")
@click.option("--visit", default="")
@click.option("--task", "tasks", multiple=True, help="Only this task, or these. Default: all of the study's.")
@click.option(
    "--microphone",
    default=MICROPHONES.get(sys.platform),
    required=True,
    show_default=True,
    help="An FFmpeg input and its device, such as 'dshow:audio=NAME' on Windows, or none.",
)
@data_option
def record(
    participant: str, study: str | None, group: str, visit: str, tasks: tuple[str, ...], microphone: str
) -> None:
    """Record a participant with an attached RealSense camera, task by task, into a study."""
    open_database()

    from annotator.actions.filing import check_filing
    from annotator.actions.recordings import receive_upload
    from annotator.actions.scratch import scratch_folder
    from annotator.actions.uploads import check_takes_files
    from annotator.vision.depth.capture import attached_camera, capture, open_microphone

    chosen, who = chosen_study(study), Filing(participant.strip(), group.strip(), visit.strip())
    check_takes_files(chosen)
    if not who.participant:
        raise BadInput("Give the participant's code.")
    for code in tasks or [""]:
        check_filing(chosen, who | Filing(task=code))
    wanted = [task for task in chosen.tasks.all() if not tasks or task.code in map(str.upper, tasks)]
    camera, sound = attached_camera(), None if microphone.lower() == "none" else microphone
    if sound:
        open_microphone(sound).close()
    for task in wanted:
        while _ask(f"{task.code}: {task.name}", {"": "starts", "s": "skips it"}) != "s":
            with scratch_folder() as scratch:
                take = capture(camera, sound, scratch, lambda: _ask("Recording", {"": "stops"}))
                if _ask("Done", {"": "keeps it", "a": "records it again"}) != "a":
                    name = "_".join(filter(None, (who.participant, who.visit, task.code))) + take.suffix
                    receive_upload(chosen, take, name, who | Filing(task=task.code), by=None)
                    break
    click.echo(f"What you kept is in “{chosen}”, and is read while the server runs.")
