"""The user's notes on answers. A note belongs to a case and a text, so it carries across runs."""

from studio.store.connection import Connection


class Notes:
    def __init__(self, connection: Connection) -> None:
        self._transaction = connection.transaction

    def of(self, scenario_id: str) -> dict[tuple[str, str], str]:
        """By case id and answer."""
        with self._transaction() as db:
            query = "SELECT case_id, text, note FROM notes WHERE scenario_id = ?"
            return {(case, text): note for case, text, note in db.execute(query, [scenario_id])}

    def put(self, scenario_id: str, case_id: str, text: str, note: str) -> None:
        """An empty note removes it."""
        key = (scenario_id, case_id, text)
        with self._transaction() as db:
            db.execute("DELETE FROM notes WHERE (scenario_id, case_id, text) = (?, ?, ?)", key)
            if note:
                db.execute("INSERT INTO notes VALUES (?, ?, ?, ?)", (*key, note))
