"""A trained model on disk: a folder with `model.json` and `weights.safetensors`."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from wellform.core.errors import ModelError
from wellform.core.progress import Progress
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.tree.architecture import BILSTM, Architecture, Blueprint
from wellform.settings import Settings

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "conala"
BLUEPRINT, WEIGHTS = "model.json", "weights.safetensors"

_SCHEMA = TypeAdapter(Blueprint)


def chosen_folder(settings: Settings) -> Path:
    return Path(settings.tree_model).expanduser() if settings.tree_model else SHIPPED


def read_blueprint(folder: Path) -> Blueprint:
    path = folder / BLUEPRINT
    try:
        match json.loads(path.read_bytes()):
            case {"format": int(version), **fields} if version == FORMAT_VERSION:
                return _SCHEMA.validate_python(fields)
            case {"format": version}:
                raise ModelError(f"{path} has format {version!r}, which needs a newer Wellform")
    except FileNotFoundError:
        raise ModelError(f"there is no {path}; `wellform train` writes one") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise ModelError(f"{path} is damaged: `{key}`: {first['msg']}") from None
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot read {path}: {error}") from None
    raise ModelError(f"{path} was not written by `wellform train`")


def write_blueprint(folder: Path, blueprint: Blueprint) -> None:
    fields = {"format": FORMAT_VERSION, **_SCHEMA.dump_python(blueprint, by_alias=True)}
    replace_file(folder / BLUEPRINT, lambda path: path.write_text(json.dumps(fields, indent=0)))


def replace_file(path: Path, write: Callable[[Path], object]) -> None:
    """Write `path` atomically, so that a killed process leaves the old file or the new one."""
    draft = path.with_name(f"{path.name}.partial")
    write(draft)
    draft.replace(path)


def encoder_folder(architecture: Architecture, progress: Progress) -> Path | None:
    """Return the pretrained encoder's folder, if there is one. Download it the first time."""
    if architecture.encoder == BILSTM:
        return None
    try:
        return Checkpoint.of(architecture.encoder).fetch(progress)
    except ModelError as error:
        raise ModelError(f"cannot get the encoder {architecture.encoder}: {error}") from error


def missing_encoder(folder: Path) -> str | None:
    """The name of the encoder that the model in `folder` would have to download first."""
    name = read_blueprint(folder).architecture.encoder
    source = Checkpoint.of(name)
    return None if name == BILSTM or source.folder or source.on_disk() else name


def encoder_digest(folder: Path | None) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.glob("model*.safetensors")) if folder else ():
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest() if folder else ""
