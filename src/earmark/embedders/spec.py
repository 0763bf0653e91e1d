"""What identifies an embedder: the part of a project's settings that decides its vectors."""

from dataclasses import dataclass, field

JOIN = "+"


@dataclass(frozen=True)
class EmbedderSpec:
    """An embedder's identity. Equal specs give the same vectors, wherever their weights lie.

    `weights` is the user's own file, if any, and `sha256` the checksum of the weights in use. `version`
    says how vectors are read from the network. A joined embedder lists its members in `joined`.
    """

    name: str
    weights: str | None = field(default=None, compare=False)
    sha256: str | None = None
    version: int = 1
    joined: tuple["EmbedderSpec", ...] = ()

    def __post_init__(self) -> None:
        """Take back what `dataclasses.asdict` gave. Settings saved with no version mean the first."""
        members = (EmbedderSpec(**each) if isinstance(each, dict) else each for each in self.joined)
        object.__setattr__(self, "joined", tuple(members))

    @classmethod
    def of(cls, members: list["EmbedderSpec"]) -> "EmbedderSpec":
        """The embedder whose vector is those of `members`, side by side.

        >>> EmbedderSpec.of([EmbedderSpec("spectral"), EmbedderSpec("mfcc")]).name
        'spectral+mfcc'
        """
        if len(members) == 1:
            return members[0]
        name = JOIN.join(member.name for member in members)
        checksums = JOIN.join(member.sha256 for member in members if member.sha256)
        return cls(name, sha256=checksums or None, joined=tuple(members))

    @property
    def members(self) -> tuple["EmbedderSpec", ...]:
        """The single networks that make up this embedder: itself, unless it is joined."""
        return self.joined or (self,)

    @property
    def files(self) -> list[str]:
        """The user's own files of weights that it reads."""
        return [member.weights for member in self.members if member.weights]
