"""Saving what a person says of a clip."""

from collections.abc import Sequence

from earmark.errors import UsageError
from earmark.project.answers.account import Account
from earmark.project.answers.merges import Verdicts
from earmark.project.core.workspace import Workspace, name_list
from earmark.store import Answer, Verdict


def verdicts_of(
    workspace: Workspace, present: Sequence[str], unsure: Sequence[str], asked: Sequence[str] | None
) -> Verdicts:
    """By class id. The classes that were `asked` (all, if None) are absent unless they are named."""
    ids = workspace.store.classes.ids
    yes = set(ids(name_list(present)))
    says_none = not yes and not unsure and asked is None
    if workspace.exclusive and (len(yes) > 1 or says_none):
        raise UsageError(f"The classes are exclusive, so a clip holds exactly one, not {len(yes)}.")
    asked_ids = ids(workspace.class_names if asked is None else name_list(asked))
    verdicts: dict[int, Verdict] = dict.fromkeys(asked_ids, "no")
    verdicts |= dict.fromkeys(ids(name_list(unsure)), "unsure")
    verdicts |= dict.fromkeys(yes, "yes")
    return verdicts


def as_correction(answer: Answer, account: Account, corrects: int | None) -> Answer:
    """`answer` as a correction of the answer with the id `corrects`.

    With no id, it corrects that person's latest answer about the clip, or else anybody's. It counts for the
    classes that it changes. If it changes none, it upholds them all against whoever disagreed. A corrected
    audit answer or verification is still one, so it does not teach.
    """
    earlier = [
        each.answer
        for each in account.recording(answer.recording_id).statements
        if each.answer[:3] == answer[:3] and each.answer.verdicts and corrects in (None, each.answer.id)
    ]
    if not earlier:
        return answer._replace(purpose="review")
    own = [each for each in earlier if each.person == answer.person]
    corrected = (own or earlier)[-1]
    before = account.rules.by_class(account.rules.by_part(corrected.verdicts, corrected.id))
    changed = [class_id for class_id, verdict in answer.verdicts.items() if before.get(class_id) != verdict]
    return answer._replace(
        purpose=corrected.purpose if corrected.purpose in ("audit", "verify") else "review",
        changed=tuple(changed or answer.verdicts),
    )
