from django.db import models

from annotator.models.recordings import Recording


class Motion(models.Model):
    """What a recording's track shows of its task. It is made anew when what it rests on changes."""

    recording = models.OneToOneField(Recording, models.CASCADE, related_name="motion")
    # Empty for a video without a task, and for a photo.
    signal = models.CharField(max_length=20, blank=True)
    # [frame, value] pairs, few enough to draw. A value is null in a gap.
    curve = models.JSONField(default=list)
    # Each has start, peak and end, and as "measured" what core/motion/kinematics.py gives.
    repetitions = models.JSONField(default=list)
    summary = models.JSONField(null=True)
    doubts = models.JSONField(default=list)
    # [name, explanation] pairs.
    checks = models.JSONField(default=list)
    # An admin has looked at the repetitions and accepted them.
    confirmed = models.BooleanField(default=False)
    # What the key frames were proposed from, so that they are proposed again only when that changes.
    basis = models.CharField(max_length=200, blank=True)
    # The key frames were accepted without a click, and nobody has changed them since.
    automatic = models.BooleanField(default=False)

    @property
    def counts(self) -> bool:
        return self.summary is not None and (self.confirmed or not self.doubts)
