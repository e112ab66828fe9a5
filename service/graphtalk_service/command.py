"""`graphtalk serve`: reads the flags and their variables, and starts the server."""

import argparse

from pydantic import ValidationError

from graphtalk.errors import InputError
from graphtalk_service.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    # pydantic-settings' own parser would split a repeated flag at its commas, as in --map "Price, net=price".
    for name, field in Settings.model_fields.items():
        is_shown = isinstance(field.default, str | int | float)
        parser.add_argument(
            _flag(name),
            action="append" if isinstance(field.default, tuple) else "store",
            metavar=field.title,
            help=f"{field.description} (default: {field.default})" if is_shown else field.description,
        )
    parser.epilog = "Every flag has a variable: --api-key is GRAPHTALK_API_KEY. In one, commas separate a list."


def run(args: argparse.Namespace) -> None:
    settings = read_settings(args)
    from graphtalk_service.server import serve  # so that --help is quick

    serve(settings)


def read_settings(args: argparse.Namespace) -> Settings:
    """A flag outranks its variable. Raises InputError, naming the one that is wrong."""
    flags = {name: given for name in Settings.model_fields if (given := getattr(args, name)) is not None}
    try:
        return Settings(**flags)
    except ValidationError as error:
        fault = error.errors()[0]
    name = str(fault["loc"][0])
    source = _flag(name) if name in flags else f"GRAPHTALK_{name.upper()}"
    if fault["type"] == "value_error":
        raise InputError(f"{source} {fault['ctx']['error']}.")
    raise InputError(f'{source} is "{fault["input"]}". {fault["msg"]}.')


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
