"""Ratings of answers, by scenario."""

from dataclasses import astuple
from datetime import UTC, datetime

from studio.core.rating import Rating
from studio.store.connection import Connection

_COLUMNS = "case_id, text, rating, other_text, source"


class Ratings:
    def __init__(self, connection: Connection) -> None:
        self._transaction = connection.transaction

    def of(self, scenario_id: str) -> list[Rating]:
        """Oldest first."""
        with self._transaction() as db:
            query = f"SELECT {_COLUMNS} FROM ratings WHERE scenario_id = ? ORDER BY id"
            return [Rating(*row) for row in db.execute(query, [scenario_id])]

    def graded(self, scenario_id: str) -> dict[tuple[str, str], Rating]:
        """Those of single answers, by case id and text."""
        return {(r.case_id, r.text): r for r in self.of(scenario_id) if not r.other_text}

    def put(self, scenario_id: str, rating: Rating) -> None:
        created = datetime.now(UTC).isoformat(timespec="seconds")
        with self._transaction() as db:
            db.execute(
                f"INSERT OR REPLACE INTO ratings (scenario_id, {_COLUMNS}, created) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                (scenario_id, *astuple(rating), created),
            )

    def remove(self, scenario_id: str, rating: Rating) -> None:
        with self._transaction() as db:
            db.execute(
                "DELETE FROM ratings WHERE (scenario_id, case_id, text, other_text) = (?, ?, ?, ?)",
                (scenario_id, rating.case_id, rating.text, rating.other_text),
            )
