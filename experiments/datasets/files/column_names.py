"""The column names that need no mapping, as `normalize_name` spells them."""

import re
import unicodedata

# Groups of names, by precedence. Two names of one group in a file are ambiguous.
type NameGroups = tuple[tuple[str, ...], ...]


def _split_groups(*groups: str) -> NameGroups:
    return tuple(tuple(group.split()) for group in groups)


INPUT = _split_groups(
    "input",
    "inputs",
    "question questions query prompt instruction problem utterance inputtext "
    "userinput usermessage userprompt userquery userquestion",
)
EXPECTED_OUTPUT = _split_groups(
    "expectedoutput",
    "expectedoutputs",
    "expected",
    "expectedanswer expectedresponse expectedresult groundtruth groundtruths groundtruthanswer "
    "ideal idealanswer idealresponse correctanswer bestanswer gold goldanswer goldenanswer "
    "referenceanswer referenceoutput referenceoutputs",
    "answer answers target reference solution",
    # Beside any name above, these hold what a model said, not what it should say.
    "output outputs response completion",
)
METADATA = _split_groups("metadata")
DEFAULT_NAMES = {
    part: frozenset(name for group in groups for name in group)
    for part, groups in (
        ("input", INPUT),
        ("expected_output", EXPECTED_OUTPUT),
        ("metadata", METADATA),
    )
}
# Unlike "question" or "prompt", these cannot name anything but an item's input.
EXPLICIT_INPUT = (*INPUT[0], *INPUT[1])
# Read only when all three are present, as in an export: a lone "status" may mean anything.
EXPORT_COLUMNS = ("status", "sourcetraceid", "sourceobservationid")


def normalize_name(name: str) -> str:
    """A column's name without its case, spacing and joining marks."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    # promptfoo's own columns start so, and its __expected holds assertions, not answers.
    prefix = "__" if folded.lstrip().startswith("__") else ""
    return prefix + re.sub(r"[\s_\-\u200b\ufeff]+", "", folded)
