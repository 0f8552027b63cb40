"""Build and save one package per conversation of a data set."""

from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from oraclemem.core.errors import InputError
from oraclemem.core.files import file_name, read_text, sha256
from oraclemem.core.package import Package
from oraclemem.core.package_files import package_texts, save_package
from oraclemem.datasets import load_dataset
from oraclemem.judges import get_judge
from oraclemem.packages.conversations import draft_package
from oraclemem.packages.labelling import label_package


def build_packages(
    dataset: Path, out_dir: Path, cost: str, judge: str, errata: Path | None = None
) -> dict[Path, Package]:
    """The saved packages, by folder. Nothing is written if that would overwrite other content."""
    labeller = get_judge(judge)
    conversations = load_dataset(dataset, errata).conversations
    origin = {"dataset_sha256": sha256(dataset), "errata_sha256": errata and sha256(errata)}
    packages = {}
    for conversation in tqdm(conversations, "judging", unit="conversation", delay=1, leave=False):
        package = label_package(draft_package(conversation, cost), labeller)
        folder = out_dir / file_name(conversation.id)
        packages[folder] = replace(package, manifest={**package.manifest, **origin})
        _refuse_to_overwrite(packages[folder], folder)
    for folder, package in packages.items():
        save_package(package, folder)
    return packages


def _refuse_to_overwrite(package: Package, folder: Path) -> None:
    if folder.parent.is_file() or folder.is_file():
        raise InputError("a file is in the way of this folder", folder)
    for name, text in package_texts(package).items():
        if (folder / name).exists() and read_text(folder / name) != text:
            raise InputError(
                "exists with other content; choose another folder, or delete this one",
                folder / name,
            )
