import builtins

from django.db import models

from evalhub.accounts.models import Resource
from evalhub.db.fields import JsonTextField
from evalhub.db.shared_fields import MAX_DESCRIPTION, MAX_NAME
from webhooks.endpoints.models import Webhook
from webhooks.endpoints.templating import MAX_TEMPLATE_LENGTH
from webhooks.scorers.base import Scorer
from webhooks.scorers.registry import get_scorer_classes, get_type_choices


class EvalTemplate(Resource):
    """How to score. Rules apply it to live spans, and experiments to their rows."""

    class ScoreType(models.TextChoices):
        NUMERIC = "numeric"
        BOOLEAN = "boolean"
        CATEGORICAL = "categorical"

    name = models.CharField(max_length=MAX_NAME, help_text="Also the name of its scores.")
    type = models.CharField(
        max_length=20, choices=get_type_choices, help_text="Fixed once created."
    )
    description = models.TextField(
        max_length=MAX_DESCRIPTION, blank=True, help_text="What it measures."
    )
    managed = models.BooleanField(
        default=False, editable=False, help_text="Ships with evalhub, and cannot be changed."
    )
    category = models.CharField(max_length=100, blank=True, editable=False)
    version = models.IntegerField(
        default=1, editable=False, help_text="Rises with each change to how it scores."
    )
    score_type = models.CharField(
        max_length=20,
        choices=ScoreType.choices,
        blank=True,
        help_text="The kind of score. If empty, a judge gives a number and a webhook chooses.",
    )
    higher_is_better = models.BooleanField(
        default=True, help_text="False for scores such as toxicity, where a rise is a regression."
    )
    clean_value = models.CharField(
        max_length=MAX_NAME, blank=True, help_text="The category that means no finding."
    )

    webhook = models.ForeignKey(
        Webhook, models.PROTECT, null=True, blank=True, related_name="templates"
    )
    request_template = models.TextField(
        "request body",
        max_length=MAX_TEMPLATE_LENGTH,
        blank=True,
        help_text="The JSON sent to the webhook, with {{path}} placeholders. "
        "Empty sends every field.",
    )

    prompt = models.TextField(
        max_length=MAX_TEMPLATE_LENGTH,
        blank=True,
        help_text="A judge's prompt, with {{variables}}.",
    )
    vars = JsonTextField(default=list, blank=True)
    output_schema = JsonTextField(
        null=True,
        blank=True,
        help_text="A judge's or a webhook's minimum and maximum score, or its categories. "
        "For a judge, score and reasoning also describe the verdict in words.",
    )
    model_params = JsonTextField(
        null=True,
        blank=True,
        help_text="A judge's model, and fields of its request under the provider's own names.",
    )

    source_code = models.TextField(
        max_length=MAX_TEMPLATE_LENGTH, blank=True, help_text="Python that defines evaluate(ctx)."
    )
    source_code_language = models.CharField(
        max_length=20, blank=True, help_text="Must be python, if given."
    )
    params = JsonTextField(
        null=True, blank=True, help_text="The settings that the code reads from ctx.params."
    )

    class Meta(Resource.Meta):
        verbose_name = "template"
        ordering = ["managed", "name", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def scorer_class(self) -> builtins.type[Scorer]:
        return get_scorer_classes()[self.type]

    @property
    def scores_live_spans(self) -> bool:
        """False if it needs a dataset item, which only an experiment has."""
        return self.scorer_class.can_score_live_spans(self)
