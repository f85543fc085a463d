from django.apps import AppConfig
from django.contrib.auth import user_logged_in


class Annotator(AppConfig):
    name = "annotator"

    def ready(self) -> None:
        from annotator.access import sessions

        user_logged_in.connect(sessions.start_clock)
