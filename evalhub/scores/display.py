from django.utils.safestring import SafeString

from evalhub.admin import display
from evalhub.scores.models import Score

_BAD_BELOW, _GOOD_FROM = 0.4, 0.7


def render_score_badge(score: Score) -> SafeString:
    """Its value, coloured if it is on the scale from 0 to 1."""
    if score.value is None:
        return display.render_badge(score.string_value, "muted")
    text = display.format_number(score.value)
    if score.data_type == Score.DataType.BOOLEAN:
        text = "true" if score.value else "false"
    return display.render_badge(text, get_score_tone(score))


def get_score_tone(score: Score) -> str:
    if score.value is None or score.has_custom_range or not 0 <= score.value <= 1:
        return ""
    quality = score.value if score.higher_is_better else 1 - score.value
    return "bad" if quality < _BAD_BELOW else "good" if quality >= _GOOD_FROM else "warn"
