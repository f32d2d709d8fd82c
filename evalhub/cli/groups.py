"""What typer lacks: lazy subcommands, aliases, and sets of options shared between commands."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, is_dataclass
from inspect import Parameter, Signature, signature
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from evalhub.cli.session import CommonOptions, common_options

Handler = Callable[..., None]


@dataclass(frozen=True)
class Subcommand:
    name: str
    help: str
    load_app: Callable[[], typer.Typer] | None = None  # None only lists the name in --help
    aliases: Sequence[str] = ()


def create_group(
    subcommands: Iterable[Subcommand] = (), *, completion: bool = False
) -> typer.Typer:
    class LazyGroup(TyperGroup):
        def __init__(self, **settings: Any) -> None:
            super().__init__(**settings)
            self.subcommands_by_name: dict[str, Subcommand] = {}
            for subcommand in subcommands:
                self.add_command(TyperCommand(subcommand.name, help=subcommand.help))
                self.subcommands_by_name |= dict.fromkeys(
                    (subcommand.name, *subcommand.aliases), subcommand
                )

        def resolve_command(self, ctx: Any, args: list[str]) -> Any:
            if (subcommand := self.subcommands_by_name.get(args[0])) and subcommand.load_app:
                self.add_command(
                    _build_command(subcommand.load_app(), subcommand.help), subcommand.name
                )
                args = [subcommand.name, *args[1:]]
            return super().resolve_command(ctx, args)

    app = typer.Typer(
        cls=LazyGroup,
        no_args_is_help=True,
        add_completion=completion,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    register_options(app)(lambda: None)
    return app


def register_options(app: typer.Typer) -> Callable[[Handler], None]:
    """Register a group's own options, which it takes in addition to the shared ones."""

    def register_handler(handler: Handler) -> None:
        app.callback()(_add_shared_options(handler))

    return register_handler


def command(app: typer.Typer, name: str, summary: str | None = None) -> Callable[[Handler], None]:
    """Register a command. Each parameter that is a dataclass expands to one option per field."""

    def register_handler(handler: Handler) -> None:
        app.command(name, help=summary or handler.__doc__)(_add_shared_options(handler))

    return register_handler


def _add_shared_options(handler: Handler) -> Handler:
    own_parameters = signature(handler).parameters
    option_sets: dict[str, Any] = {
        name: p.annotation for name, p in own_parameters.items() if is_dataclass(p.annotation)
    }
    members = {name: signature(option_set).parameters for name, option_set in option_sets.items()}
    flat_parameters = {
        member.name: member
        for name, parameter in own_parameters.items()
        for member in (members[name].values() if name in option_sets else [parameter])
    }
    # A command's own option wins: `connections create --api-key` is the model provider's key.
    shared = {
        name: p
        for name, p in signature(CommonOptions).parameters.items()
        if name not in flat_parameters
    }

    def invoke_handler(**values: Any) -> None:
        for name in shared:
            if (value := values.pop(name)) is not None:
                setattr(common_options, name, value)
        for name, option_set in option_sets.items():
            values[name] = option_set(**{member: values.pop(member) for member in members[name]})
        handler(**values)

    parameters = [
        p.replace(kind=Parameter.KEYWORD_ONLY) for p in (flat_parameters | shared).values()
    ]
    invoke_handler.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    invoke_handler.__annotations__ = {p.name: p.annotation for p in parameters}
    return invoke_handler


def _build_command(app: typer.Typer, summary: str) -> Any:
    app._add_completion = False  # the root command's options cover every subcommand
    built = typer.main.get_command(app)
    built.help = built.help or summary
    return built
