"""What the server knows between requests: the project once it is open, and the work going on behind it."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from earmark.project.indexing.run import IndexProgress
from earmark.project.project import Project
from earmark.web.tabs import Tabs


@dataclass
class PageSession:
    shared: bool = False  # whether other machines can reach the page
    command: str = "earmark label"  # what starts this server again
    opened: Project | None = field(default=None, init=False)
    waiting_for: str = "Opening the project."
    indexing: IndexProgress | None = None
    failure: str | None = None  # why indexing stopped

    def open(self, project: Project) -> None:
        """Start to serve a project."""
        self._tabs = Tabs(project)
        self.opened = project

    @property
    def tabs(self) -> Tabs:
        """The tabs that have the project open."""
        if self.opened is None:
            raise HTTPException(503, self.waiting_for)
        return self._tabs

    @property
    def project(self) -> Project:
        if self.opened is None:
            raise HTTPException(503, self.waiting_for)
        return self.opened


async def _session(request: Request) -> PageSession:
    session: PageSession = request.app.state.session
    return session


async def _project(request: Request) -> Project:
    return (await _session(request)).project


TheSession = Annotated[PageSession, Depends(_session)]
TheProject = Annotated[Project, Depends(_project)]
