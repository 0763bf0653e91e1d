"""Spread the questions over time and sites, where a pool knows them."""

import numpy as np

from earmark.learning.pool import Flags, Pool, Rows

NEW_SITE = "From a site that you have not heard yet"
SITE_TURN = 5  # one question in this many goes to a site not heard yet, while there is one
NEAR = 1.5  # windows' lengths between starts, within which two windows are neighbours
RECENT = 4096  # answers that are taken into account


class Spacing:
    """Narrows the candidate `rows` of a pool to those that are well placed for the next question."""

    def __init__(self, pool: Pool, rows: Rows) -> None:
        self._pool = pool
        self._rows = rows
        self._places = pool.places(rows)

    def allowed(self, free: Flags, heard: Rows) -> tuple[Flags, str | None]:
        """The free candidates that are no neighbour of a `heard` row, while there are any.

        On a new site's turn they are that site's, and come with the reason.
        """
        recent = np.sort(heard[-RECENT:])
        places = self._places
        if places is None or not len(heard) or (recent_places := self._pool.places(recent)) is None:
            return free, None
        following = np.searchsorted(recent, self._rows)
        apart = free.copy()
        for nearest in (following - 1).clip(min=0), following.clip(max=len(recent) - 1):
            gap_s = np.abs(recent_places.start_s[nearest] - places.start_s)
            same_recording = recent_places.recording[nearest] == places.recording
            apart &= ~(same_recording & (gap_s < NEAR * (places.end_s - places.start_s)))
        allowed = apart if apart.any() else free
        if len(heard) % SITE_TURN == 0:
            at_new_sites = allowed & ~np.isin(places.site, recent_places.site)
            if at_new_sites.any():
                return at_new_sites, NEW_SITE
        return allowed, None
