"""Build and save one package per conversation of a data set."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from oraclemem.core.errors import InputError
from oraclemem.core.files import file_name, read_text
from oraclemem.core.package import Package
from oraclemem.core.package_files import package_texts, save_package
from oraclemem.datasets import dataset_hashes, load_dataset
from oraclemem.judges import get_judge
from oraclemem.packages.conversations import draft_package
from oraclemem.packages.labelling import label_package


def build_packages(
    dataset: Path,
    out_dir: Path,
    cost: str,
    judge: str,
    errata: Path | None = None,
    slices: bool = False,
) -> Iterator[tuple[Path, Package]]:
    """Each package with its folder, once it is saved. Other content is never overwritten."""
    labeller = get_judge(judge)
    source, hashes = load_dataset(dataset, errata, slices), dataset_hashes(dataset, errata)
    origin = {"dataset_sha256": hashes["dataset"], "errata_sha256": hashes.get("errata")}
    folders = [out_dir / file_name(name) for name in source.ids]
    # Folders that exist go first, so that a clash is found before any new one is made.
    order = sorted(range(len(folders)), key=lambda at: not folders[at].exists())
    for at in tqdm(order, "judging", unit="conversation", delay=1, leave=False):
        package = label_package(draft_package(source.conversations[at], cost), labeller)
        package = replace(package, manifest={**package.manifest, **origin, "slices": slices})
        _refuse_to_overwrite(package, folders[at])
        save_package(package, folders[at])
        with tqdm.external_write_mode():  # The caller prints, and the bar must make way.
            yield folders[at], package


def _refuse_to_overwrite(package: Package, folder: Path) -> None:
    if folder.parent.is_file() or folder.is_file():
        raise InputError("a file is in the way of this folder", folder)
    for name, text in package_texts(package).items():
        if (folder / name).exists() and read_text(folder / name) != text:
            raise InputError(
                "exists with other content; choose another folder, or delete this one",
                folder / name,
            )
