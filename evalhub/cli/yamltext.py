"""YAML whose plain values mean what they do in JSON."""

import re
from typing import Any

import yaml

from evalhub import jsontext
from evalhub.cli.escaping import UNSAFE_CHARACTERS


class _Loader(yaml.SafeLoader):
    """PyYAML's own rules would read `no` as false, `10:30` as 630 and `007` as 7."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Keys are text, as in JSON. PyYAML would let a repeated one silently drop the first."""
        mapping = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in mapping.value:
            if not isinstance(key, yaml.ScalarNode):
                problem = "a value that contains {{...}} needs quotes around it"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem="a key is repeated", problem_mark=key.start_mark)
            seen.add(key.value)
            if key.value != "<<":
                key.tag = self.DEFAULT_SCALAR_TAG
        return mapping


class _Dumper(yaml.SafeDumper):
    """Quotes whatever either set of rules would read as something other than text."""


for _tag, _pattern in (
    ("null", r"~|null|Null|NULL|"),
    ("bool", r"true|True|TRUE|false|False|FALSE"),
    ("int", r"-?(0|[1-9][0-9]*)"),
    ("float", r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-2]?[0-9]{1,2})?"),
    ("merge", r"<<"),
):
    yaml.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(rf"(?:{_pattern})\Z"), None, _Loader, _Dumper
    )


def dump_yaml(value: object) -> str:
    allow_unicode = not UNSAFE_CHARACTERS.search(jsontext.dumps(value))
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=allow_unicode)


def load_yaml(text: str) -> Any:
    """Raises ValueError. Its message quotes no line, since a line may contain a secret."""
    try:
        value = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        location = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise ValueError(f"{location}{error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(str(error)) from None
    jsontext.check_depth(value)
    return value
