"""What the server knows between requests: the project once it is open, and the work going on behind it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, HTTPException, Request

from earmark.project.labelling.map import Atlas
from earmark.project.labelling.progress import Settling, Size
from earmark.project.labelling.suggestions import Suggestions
from earmark.project.project import Project

if TYPE_CHECKING:
    from earmark.project.audit.auditing import Audit
    from earmark.project.audit.verifying import Verification
    from earmark.project.indexing.updating import IndexProgress


@dataclass
class Session:
    shared: bool = False  # whether other machines can reach the page
    opened: Project | None = None
    waiting_for: str = "Opening the project."
    indexing: "IndexProgress | None" = None
    failure: str | None = None  # why indexing stopped
    audits: "dict[object, Audit]" = field(default_factory=dict)
    verifications: "dict[str, tuple[object, Verification]]" = field(default_factory=dict)

    @property
    def project(self) -> Project:
        if self.opened is None:
            raise HTTPException(503, self.waiting_for)
        return self.opened

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.project)

    @cached_property
    def settling(self) -> Settling:
        return Settling(self.project)

    @cached_property
    def size(self) -> Size:
        return Size(self.project)

    @cached_property
    def suggestions(self) -> Suggestions:
        return Suggestions(self.project)

    def audit(self, label: str) -> "Audit":
        """The one that everybody shares, as it knows who holds which clip."""
        from earmark.project.audit.auditing import Audit

        audit = Audit(self.project, label)
        return self.audits.setdefault((audit.class_id, label), audit)

    def verification(self, label: str) -> "Verification":
        """The same walk until the model is taught more, or has more to search."""
        from earmark.project.audit.verifying import Verification

        with self.project.labelling.ledger() as ledger:
            model = (
                len(self.project.pool),
                ledger.classes,
                len(ledger.settled),
                next(reversed(ledger.settled), 0),
            )
            if label not in self.verifications or self.verifications[label][0] != model:
                self.verifications[label] = model, Verification(self.project, label)
            return self.verifications[label][1]


async def _session(request: Request) -> Session:
    session: Session = request.app.state.session
    return session


async def _project(request: Request) -> Project:
    return (await _session(request)).project


TheSession = Annotated[Session, Depends(_session)]
TheProject = Annotated[Project, Depends(_project)]
