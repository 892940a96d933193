"""The memory that each model took when it last answered. Runs that reuse its answers copy it."""

from studio.core.runs.run import MemoryUse
from studio.store.connection import Connection, table


class MemoryUses:
    def __init__(self, connection: Connection) -> None:
        self._transaction = connection.transaction

    def get(self, key: str) -> MemoryUse | None:
        with self._transaction() as db:
            row = next(table(db, "memory_uses").rows_where("model = ?", [key]), None)
            return None if row is None else MemoryUse(row["total"], row["on_gpu"])

    def put(self, key: str, use: MemoryUse) -> None:
        with self._transaction() as db:
            table(db, "memory_uses").insert({"model": key, **use._asdict()}, replace=True)
