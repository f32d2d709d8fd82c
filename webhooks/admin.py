"""Importing a module registers its pages, links and panels."""

import webhooks.endpoints.admin.pages
import webhooks.endpoints.llm.admin
import webhooks.rules.admin.executions
import webhooks.rules.admin.home
import webhooks.rules.admin.pages
import webhooks.rules.backfills.admin
import webhooks.scorers.admin.pages
import webhooks.scoring.admin.scores
import webhooks.scoring.admin.span_scores  # noqa: F401
