"""Settings for both ways to run. The environment chooses; docs/running.md lists its variables."""

from webapp.settings.folders import *  # noqa: F403
from webapp.settings.services import *  # noqa: F403
from webapp.settings.sign_in import *  # noqa: F403
from webapp.settings.web import *  # noqa: F403
