"""A method's options are its keyword-only parameters, written `name:option=value,option=value`."""

import inspect
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

from earmark.errors import UsageError


@dataclass(frozen=True)
class Between:
    low: float
    high: float


Share = Annotated[float, Between(0, 1)]
Positive = Annotated[float, Between(1e-6, 1e6)]
Count = Annotated[int, Between(1, 10_000)]
RowCount = Annotated[int, Between(100, 10_000_000)]
PairedRowCount = Annotated[int, Between(100, 50_000)]  # for methods that hold a number for each pair


def options_of(method: type) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(method).parameters.values()
    return {option.name: option for option in parameters if option.kind is option.KEYWORD_ONLY}


def parse_options(text: str, method: type) -> dict[str, Any]:
    """The keyword arguments that `text` gives to `method`, each checked against its annotation."""
    known = options_of(method)
    values: dict[str, Any] = {}
    for item in filter(str.strip, text.lower().partition(":")[2].split(",")):
        name, _, value = (part.strip() for part in item.partition("="))
        name = name.replace("-", "_")
        if name not in known:
            choices = f"Its options are: {', '.join(known)}." if known else "It has no options."
            raise UsageError(f"The method {text!r} has no option {name!r}. {choices}")
        if name in values:
            raise UsageError(f"The method {text!r} gives {name} twice. Keep one.")
        values[name] = _convert(value, known[name], text)
    return values


def _convert(value: str, option: inspect.Parameter, text: str) -> Any:
    if get_origin(option.annotation) is Literal:
        if value in get_args(option.annotation):
            return value
        wanted = " or ".join(get_args(option.annotation))
    else:
        kind, limits = get_args(option.annotation)
        with suppress(ValueError):
            if limits.low <= kind(value) <= limits.high:
                return kind(value)
        wanted = f"a {'whole ' * (kind is int)}number from {limits.low:.8g} to {limits.high:.8g}"
    raise UsageError(
        f"In the method {text!r}, {option.name} must be {wanted}, as in {option.name}={option.default}."
    )
