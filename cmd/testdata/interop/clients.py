"""Uses fsspec and pyarrow on the WebHDFS at HOST PORT."""
import random
import sys

import fsspec
import pyarrow
import pyarrow.dataset
import pyarrow.fs
import pyarrow.parquet

files = fsspec.filesystem("webhdfs", host=sys.argv[1], port=int(sys.argv[2]), user="anyone")
files.makedirs("/python/deep", exist_ok=True)
data = random.Random(1).randbytes(11 << 20)
with files.open("/python/a b+%é", "wb", block_size=4 << 20) as out:
    for at in range(0, len(data), 1 << 20):
        out.write(data[at : at + (1 << 20)])
assert files.cat("/python/a b+%é") == data
with files.open("/python/a b+%é") as source:
    source.seek(5_000_000)
    assert source.read(10) == data[5_000_000:5_000_010]
with files.transaction:
    with files.open("/python/note", "wb") as out:
        out.write(b"from fsspec\n")
files.mv("/python/a b+%é", "/python/deep/moved")
assert files.find("/python") == ["/python/deep/moved", "/python/note"]
assert files.info("/python/deep/moved")["size"] == len(data)
files.rm("/python/deep", recursive=True)
assert not files.exists("/python/deep")

arrow = pyarrow.fs.PyFileSystem(pyarrow.fs.FSSpecHandler(files))
table = pyarrow.table({"n": range(200_000), "kind": [f"k{n % 3}" for n in range(200_000)]})
pyarrow.parquet.write_table(table, "/python/table.parquet", filesystem=arrow, row_group_size=30_000)
assert pyarrow.parquet.read_table("/python/table.parquet", filesystem=arrow).equals(table)
pyarrow.dataset.write_dataset(table, "/python/parts", format="parquet", filesystem=arrow, partitioning=["kind"], partitioning_flavor="hive")
assert pyarrow.dataset.dataset("/python/parts", filesystem=arrow, partitioning="hive").to_table().sort_by("n").equals(table)
