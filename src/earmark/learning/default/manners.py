"""What is known of time and place, used to spare the listener."""

import numpy as np

from earmark.learning.pool import Flags, Pool, Rows

NEW_SITE = "From a site that you have not heard yet"
SITE_TURN = 5  # one question in this many goes to a site not heard yet, while there is one
NEAR = 1.5  # windows' lengths between starts, within which two windows are neighbours
RECENT = 4096


class Manners:
    def __init__(self, pool: Pool, rows: Rows) -> None:
        self._pool, self._rows, self._places = pool, rows, pool.places(rows)

    def allowed(self, free: Flags, heard: Rows) -> tuple[Flags, str | None]:
        """The free candidates that are no neighbour of a `heard` row, while there are any.

        On a new site's turn they are that site's, and come with the reason.
        """
        places = self._places
        if places is None or not len(heard):
            return free, None
        turn, heard = len(heard), np.sort(heard[-RECENT:])
        there = self._pool.places(heard)
        assert there is not None
        after = np.searchsorted(heard, self._rows)
        apart = free.copy()
        for side in (after - 1).clip(min=0), after.clip(max=len(heard) - 1):
            near = np.abs(there.start_s[side] - places.start_s) < NEAR * (places.end_s - places.start_s)
            apart &= ~(near & (there.recording[side] == places.recording))
        free = apart if apart.any() else free
        if turn % SITE_TURN == 0 and (unheard := free & ~np.isin(places.site, there.site)).any():
            return unheard, NEW_SITE
        return free, None
