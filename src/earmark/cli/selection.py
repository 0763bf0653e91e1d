"""The options that narrow a result to some sites and dates."""

from typing import Annotated

import typer

SiteOption = Annotated[
    list[str] | None, typer.Option("--site", metavar="NAME", help="Only this site. Repeat it for several.")
]
FromOption = Annotated[
    str | None, typer.Option("--from", metavar="DATE", help="Only from this day on, as in 2026-05-01.")
]
ToOption = Annotated[
    str | None, typer.Option("--to", metavar="DATE", help="Only up to this day, which is included.")
]
