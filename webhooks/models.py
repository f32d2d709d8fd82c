"""Django finds an app's models through this module. Each feature package defines its own."""

import webhooks.endpoints.llm.models
import webhooks.endpoints.models
import webhooks.rules.backfills.models
import webhooks.rules.models
import webhooks.scorers.models
import webhooks.scoring.admin.models
import webhooks.scoring.models  # noqa: F401
