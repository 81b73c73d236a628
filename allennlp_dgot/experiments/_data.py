"""A folder made by `dgot prepare`, as a benchmark sees it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._configs import fingerprint
from allennlp_dgot._files import PathLike, sha256
from allennlp_dgot.corpora.vectors import VectorTable
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import DOMAIN_LETTERS, SPLITS, Pair, read_pairs


def letter_of(domain: str) -> Optional[str]:
    return {name: letter for letter, name in DOMAIN_LETTERS.items()}.get(domain)


@dataclass(frozen=True)
class PreparedData:
    directory: Path
    checksums: dict[str, dict[str, str]]
    """By domain and split, of the files as they are now."""
    manifest_sha256: str
    vectors: Optional[dict[str, Any]]
    subfolder: str = ""
    """Where the domains are: GAPX's splits have a folder of their own."""

    @classmethod
    def open(cls, directory: PathLike, subfolder: str = "") -> "PreparedData":
        """Every folder that holds splits is a domain. In a `subfolder` one may be a target only."""
        root = Path(directory, subfolder)
        if not (root / "manifest.json").is_file():
            raise InputError("no prepared data here; run `dgot prepare` (`make data`)", root)
        found = {path.parent.name for split in SPLITS for path in root.glob(f"[!.]*/{split}.jsonl")}
        domains = [name for name in DOMAIN_LETTERS.values() if name in found]
        domains += sorted(found.difference(domains))
        if len(domains) < 2:
            raise InputError("holding a domain out needs at least two; run `dgot prepare`", root)
        paths = {
            domain: [root / domain / f"{split}.jsonl" for split in SPLITS] for domain in domains
        }
        checksums = {
            domain: {path.stem: sha256(path) for path in own if path.exists() or not subfolder}
            for domain, own in paths.items()
        }
        table = Path(directory, "vectors.npz")
        vectors = VectorTable.describe(table) if table.exists() else None
        manifest = sha256(root / "manifest.json")
        return cls(Path(directory).resolve(), checksums, manifest, vectors, subfolder)

    @property
    def domains(self) -> list[str]:
        return list(self.checksums)

    def identity(self) -> dict[str, Any]:
        """Results may be compared only where this is equal."""
        return {
            "manifest_sha256": self.manifest_sha256,
            "splits_sha256": fingerprint(self.checksums),
            "vectors": self.vectors and self.vectors["name"],
            "vectors_sha256": self.vectors and self.vectors["sha256"],
        }

    def find_domains(self, names: Iterable[str]) -> list[str]:
        """From letters or folder names."""
        domains = [
            name if name in self.checksums else DOMAIN_LETTERS.get(name.upper(), name)
            for name in names
        ]
        for domain in domains:
            if domain not in self.checksums:
                choices = ", ".join(letter_of(known) or known for known in self.domains)
                raise InputError(f"no domain {domain!r}; choose from {choices}", self.directory)
        return list(dict.fromkeys(domains))

    def pairs(self, domain: str, split: str) -> list[Pair]:
        path = self.directory / self.subfolder / domain / f"{split}.jsonl"
        return list(read_pairs(path, domain=domain))
