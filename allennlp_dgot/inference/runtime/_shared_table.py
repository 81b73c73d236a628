"""The frozen table of subwords that the package's cross-encoders share, stored only once.

One network's graph is stored whole. The others are stored with the table's bytes cut out, beside a
note of where those bytes are. Putting them back gives the very graph that was cut.
"""

from pathlib import Path

from allennlp_dgot._files import read_versioned, write_json

_NOTE, _REST = "shared_table.json", "network_without_table.bin"
_FORMAT_VERSION = 1


def shares_table(folder: Path) -> bool:
    return (folder / _NOTE).exists()


def graph_with_table(folder: Path) -> bytes:
    """The whole graph of a network that `share_table` has cut."""

    def joined(source: str, start: int, length: int, place: int) -> bytes:
        with open(folder.parent / source, "rb") as file:
            file.seek(start)
            table = file.read(length)
        rest = (folder / _REST).read_bytes()
        return b"".join([rest[:place], table, rest[place:]])

    remedy = "install the package again"
    return read_versioned(folder / _NOTE, _FORMAT_VERSION, joined, "note of a table", remedy)


def share_table(graph_file: Path, source_file: Path) -> None:
    """Replace a graph by all but its largest tensor, which a neighbouring network's also holds."""
    import onnx

    graph, folder = graph_file.read_bytes(), graph_file.parent
    tensors = onnx.ModelProto.FromString(graph).graph.initializer
    table = max((tensor.raw_data for tensor in tensors), key=len)
    start, place = source_file.read_bytes().find(table), graph.find(table)
    if start < 0:
        raise ValueError(f"{source_file} does not hold the table of {graph_file}")
    (folder / _REST).write_bytes(graph[:place] + graph[place + len(table) :])
    source = source_file.relative_to(folder.parent).as_posix()
    note = {"source": source, "start": start, "length": len(table), "place": place}
    write_json(folder / _NOTE, {"format_version": _FORMAT_VERSION, **note})
    graph_file.unlink()
