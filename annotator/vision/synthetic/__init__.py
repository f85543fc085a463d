"""Synthetic clips of the oro-facial tasks, whose true landmarks are known."""

from annotator.vision.synthetic.clip import DemoClip, write_demo_clip
from annotator.vision.synthetic.tasks import TASKS

__all__ = ["TASKS", "DemoClip", "write_demo_clip"]
