"""Parquet."""

from pathlib import Path

import pyarrow
from pyarrow import parquet

from studio.core.limits import MAX_CASES, MAX_UNPACKED_BYTES, require_at_most
from studio.exchange.files import opened, refusing_damage
from studio.exchange.tables.header_row import IsKnown
from studio.exchange.tables.json_rows import record
from studio.exchange.tables.sheet import Sheet, from_records


def read(path: Path, is_known: IsKnown, sheet: str) -> Sheet:
    with opened(path) as source, refusing_damage(path, "a Parquet file"):
        file = parquet.ParquetFile(source)
        facts = file.metadata
        require_at_most(path.name, facts.num_rows, MAX_CASES, "rows")
        size = sum(facts.row_group(n).total_byte_size for n in range(facts.num_row_groups))
        require_at_most(f"Unpacked, {path.name}", size, MAX_UNPACKED_BYTES, "bytes")
        binary = [field.name for field in file.schema_arrow if pyarrow.types.is_binary(field.type)]
        names = [name for name in file.schema_arrow.names if name not in binary]
        # Small batches, since one stored text can stand in any number of rows.
        rows = (row for batch in file.iter_batches(256, columns=names) for row in _rows(batch))
        found = from_records(path.name, (record(row, path.name) for row in rows))
    found.notes += [f"Skipped the column “{name}”, which is not text." for name in binary]
    return found


def _rows(batch: pyarrow.RecordBatch) -> list[object]:
    # Arrow spells a 32-bit 0.1 as that; through Python it would be 0.10000000149.
    spelt = [c.cast("string") if pyarrow.types.is_floating(c.type) else c for c in batch.columns]
    return list(pyarrow.RecordBatch.from_arrays(spelt, batch.schema.names).to_pylist())
