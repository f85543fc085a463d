"""What is known about participants besides their group, such as age and sex."""

from django.db import models
from django.db.models.functions import Lower

from annotator.models.base import Opaque
from annotator.models.recordings import Participant
from annotator.models.studies import Study

MAX_LENGTH = 40


class Covariate(Opaque):
    study = models.ForeignKey(Study, models.CASCADE, related_name="covariates")
    name = models.CharField(max_length=MAX_LENGTH)
    # Otherwise its values are categories.
    is_number = models.BooleanField()

    class Meta:
        ordering = ["created_at", "name"]
        constraints = [models.UniqueConstraint("study", Lower("name"), name="one_covariate_per_name")]

    def __str__(self) -> str:
        return self.name


class CovariateValue(models.Model):
    covariate = models.ForeignKey(Covariate, models.CASCADE, related_name="values")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="covariate_values")
    # Empty: it holds at every visit that has no value of its own.
    visit = models.CharField(max_length=MAX_LENGTH, blank=True)
    value = models.CharField(max_length=MAX_LENGTH)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["covariate", "participant", "visit"], name="one_value_per_visit")
        ]
