"""Keeping track of whom a study's models learned from, so that a withdrawal finds them."""

from datetime import datetime
from uuid import UUID

from django.db.models import Min

from annotator.actions.bias import outdate_bias
from annotator.models import Assignment, Deletion, Recording, Revision
from annotator.models.learned import learned_from


def follow_refiling(recording: Recording, was_of: UUID) -> None:
    """A model of its former participant may have seen it, unless the model is older than its first face."""
    study = recording.study
    work = recording.assignments.filter(kind=Assignment.Kind.LANDMARKS)
    faces = Revision.objects.filter(assignment__in=work, submitted=True)
    first_face_at = faces.aggregate(first=Min("created_at"))["first"]
    has_others = study.recordings.filter(participant=was_of).exists()

    def instead(made_at: datetime) -> set[str]:
        """Who takes the former participant's place in a model of that age."""
        has_seen = first_face_at and first_face_at <= made_at
        wanted = ((was_of, has_others), (recording.participant_id, has_seen))
        return {str(pk) for pk, counts in wanted if counts}

    for models in learned_from(was_of):
        for model in models.only("created_at"):
            model.participants.remove(was_of)
            model.participants.add(*instead(model.created_at))
            outdate_bias(study)
    for deletion in study.deletions.filter(kind=Deletion.TUNING):
        fields = deletion.rows[0]["fields"]
        if str(was_of) in (people := set(fields["participants"])):
            made_at = datetime.fromisoformat(fields["created_at"])
            fields["participants"] = sorted(people - {str(was_of)} | instead(made_at))
            deletion.save(update_fields=["rows"])
