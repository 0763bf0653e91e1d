"""`earmark label` and `earmark demo`: serve the page, and index behind it."""

import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from earmark.cli import index
from earmark.cli.options import DEFAULT_PROJECT, ProjectOption, count, note, say
from earmark.cli.table_options import EncodingOption
from earmark.errors import EarmarkError, UsageError

if TYPE_CHECKING:
    from earmark.project.project import Project
    from earmark.web.server import Server

commands = typer.Typer()

DEMO_PROJECT = Path("earmark-demo")  # not the usual folder, where its sounds would mix with the user's own
_PREPARING = "Opening the project. A new one may first download its network, which the terminal shows."
_BROWSER_DELAY_S = 0.5  # so that a mistake in the options ends the command before a tab opens

PortOption = Annotated[
    int | None, typer.Option(metavar="N", min=0, max=65535, help="[default: as last time, or a free one]")
]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


@commands.command()
def label(
    audio: index.AudioArgument = None,
    folder: ProjectOption = DEFAULT_PROJECT,
    classes: Annotated[str, typer.Option(metavar="A,B", help="Sounds to add as classes.")] = "",
    exclusive: Annotated[
        bool | None, typer.Option("--exclusive/--overlapping", help="Whether each clip is exactly one class.")
    ] = None,
    method: Annotated[str | None, typer.Option(metavar="NAME", help="How clips are picked.")] = None,
    port: PortOption = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 shares the page on the network.")
    ] = "127.0.0.1",
    no_browser: NoBrowserOption = False,
    embedder: index.EmbedderOption = None,
    weights: index.WeightsOption = None,
    window: index.WindowOption = None,
    hop: index.HopOption = None,
    channel: index.ChannelOption = None,
    speed: index.SpeedOption = None,
    sites: index.SitesOption = None,
    encoding: EncodingOption = None,
    workers: index.WorkersOption = None,
    scheduler: index.SchedulerOption = None,
    device: index.DeviceOption = None,
) -> None:
    """Open the page and label clips. The recordings are indexed in the background."""
    from earmark.audio import existing_paths
    from earmark.project.project import Project

    audio, window_s = audio or [], index.window_seconds(window)
    existing_paths(audio)
    if not audio and not Project.exists(folder):
        raise UsageError(
            f"There is no project in {folder} yet. Name a folder of audio, or try `earmark demo`."
        )
    with _serving(folder, host, port, browser=not no_browser) as server:
        project = index.prepare_project(
            folder,
            audio,
            background=True,
            embedder=embedder,
            weights=weights,
            window_s=window_s,
            hop_s=hop,
            channel=channel,
            speed=speed,
        )
        names = [name for name in classes.split(",") if name.strip()]
        if names or exclusive is not None or method is not None:
            for name in project.seed_classes(names, exclusive=exclusive, method=method):
                note(f"The class {name} stays renamed or removed. To have it again, add it under Start.")
        if audio or sites or project.partial:
            machines = {"workers": workers, "scheduler": scheduler, "device": device}
            _index(server, project, audio, sites=sites, encoding=encoding, **machines)
        else:
            server.present(project)
            project.warm_up()  # while the browser starts


@commands.command()
def demo(
    folder: Annotated[
        Path, typer.Option("--project", "-p", metavar="DIR", help="The demo's own project folder.")
    ] = DEMO_PROJECT,
    port: PortOption = None,
    no_browser: NoBrowserOption = False,
    embedder: index.EmbedderOption = None,
    weights: index.WeightsOption = None,
) -> None:
    """Try the page on made-up recordings. They are from three sites, and hide two rare birds."""
    from earmark.demo.survey import make_demo
    from earmark.project.project import Project

    recordings = folder.resolve() / "recordings"
    if Project.exists(folder):
        with Project.open(folder) as project:
            if project.roots not in ([], [recordings]):
                raise UsageError(f"{folder} holds recordings of your own. Give the demo another --project.")
    with _serving(folder, "127.0.0.1", port, browser=not no_browser) as server:
        server.session.waiting_for = "Making the demo's recordings."
        made = make_demo(recordings)
        server.session.waiting_for = _PREPARING
        project = index.prepare_project(
            folder, [recordings], background=True, embedder=embedder, weights=weights
        )
        if not project.classes:
            project.seed_classes(made.classes)
        _index(server, project, [recordings])


@contextmanager
def _serving(folder: Path, host: str, port: int | None, *, browser: bool) -> Iterator["Server"]:
    """Serve the page during the block, and after it until Ctrl+C."""
    from earmark.web.server import Server

    with Server(folder, host=host, port=port) as server:
        server.session.waiting_for = _PREPARING
        own, *shared = server.addresses
        say(f"The page is at this address, until you press Ctrl+C:\n{own}")
        for address in shared:
            say(f"Others on your network can hear and label the recordings at:\n{address}")
        opening = threading.Timer(_BROWSER_DELAY_S, webbrowser.open, [own])
        opening.daemon = True
        try:
            if browser:
                opening.start()
            yield server
            server.wait()
        except KeyboardInterrupt:
            if project := server.session.opened:
                note(f"\nStopped, with {count(project.answer_count(), 'answer')} saved in {folder}.")
        finally:
            opening.cancel()


def _index(server: "Server", project: "Project", audio: Sequence[Path], **options: Any) -> None:
    """Present the project and index it. If that fails, the page stays up for whatever is indexed already."""
    from earmark.project.indexing.updating import IndexProgress

    session = server.session
    session.indexing = IndexProgress(0, 0, 0.0, 0.0, 0)
    server.present(project)
    try:
        with index.progress_bar() as show:

            def report(progress: IndexProgress) -> None:
                session.indexing = progress
                show(progress)

            summary = project.index(audio, on_progress=report, stop=threading.Event(), **options)
    except EarmarkError as error:
        if not len(project.pool):
            raise
        session.failure = str(error)
        note(f"Indexing stopped: {error}")
        return
    finally:
        session.indexing = None
    skipped = project.skipped_files()
    if not len(project.pool):
        example = f" {skipped[0].file}: {skipped[0].reason}" if skipped else ""
        place = ", ".join(map(str, audio[:3])) or "the project's folders"
        raise EarmarkError(
            f"Found no audio that could be read in {place}. Name a folder of recordings.{example}"
        )
    say(index.summarise(summary) + (f" Skipped {count(len(skipped), 'file')}: see Start." if skipped else ""))
    for warning in summary.warnings[:10]:
        note(warning)
