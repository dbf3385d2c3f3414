"""Trained models, and the folders that they are saved in.

A model folder holds a card, `card.json`, and the one model file that the card names.
"""

import hashlib
import io
import json
import os
import stat
import threading
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from pydantic import BaseModel, JsonValue, ValidationError

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.onnx_session import OnnxSession
from hearthwatch.core.pipeline import Floats
from hearthwatch.core.tables import read_text

CARD_FILE = "card.json"


class ModelFile(StrEnum):
    """The names that a model file can have, one for each way of storing it."""

    ONNX = "model.onnx"
    JSON = "model.json"
    JOBLIB = "model.joblib"


# A card is given the oldest version that knows its file, so that older releases can
# still read every folder that they understand.
FORMAT_VERSION_BY_FILE = {
    ModelFile.ONNX: 1,
    ModelFile.JOBLIB: 1,
    ModelFile.JSON: 2,
}
READABLE_FORMAT_VERSIONS = (1, 2)


class Card(BaseModel):
    """A model's description. `Model.save` fills in its version, file and checksum."""

    format_version: int = 1
    # The kind of sensor that the model is for.
    sensor: str
    # The recording format that it was trained on.
    radio: str
    method: str
    # What the model is fed, and any settings that its detector needs.
    inputs: dict[str, Any]
    labels: list[str]
    threshold: float
    file: ModelFile = ModelFile.ONNX
    sha256: str = ""
    training_data: dict[str, Any] = {}
    scores: dict[str, Any] = {}


@runtime_checkable
class Estimator(Protocol):
    """A fitted scikit-learn classifier."""

    n_features_in_: int

    def predict_proba(self, batch: Floats, /) -> Floats: ...


OnnxGraph = bytes
# Such as an empty room's baseline, or the residents' gaits. Its detector validates it.
PlainData = dict[str, JsonValue]
Content = OnnxGraph | PlainData | Estimator


@dataclass
class Model:
    """A trained model and its card. Creating one is cheap."""

    card: Card
    content: Content
    _session: OnnxSession | None = field(
        default=None, init=False, repr=False, compare=False
    )

    def prepare(self) -> None:
        """Do now the slow work that the first prediction would otherwise do."""
        if isinstance(self.content, OnnxGraph):
            self._open_session(self.content)

    def predict(self, batch: Floats) -> Floats:
        """Return the graph's last output, or the estimator's probabilities."""
        batch = np.ascontiguousarray(batch, np.float32)
        if isinstance(self.content, OnnxGraph):
            return self._open_session(self.content).run(batch)
        if isinstance(self.content, dict):
            raise TypeError("a model that is plain data cannot predict")
        return np.asarray(self.content.predict_proba(batch))

    def _open_session(self, graph: OnnxGraph) -> OnnxSession:
        if self._session is None:
            self._session = OnnxSession(graph)
        return self._session

    def save(self, folder: Path) -> None:
        """Write the model folder, replacing any model that it already holds."""
        file, data = _serialize(self.content)
        card = self.card.model_copy()
        card.format_version = FORMAT_VERSION_BY_FILE[file]
        card.file = file
        card.sha256 = _checksum(data)
        card_text = card.model_dump_json(indent=2) + "\n"

        folder.mkdir(mode=0o755, parents=True, exist_ok=True)
        _write_file(folder / file, data)
        _write_file(folder / CARD_FILE, card_text.encode())
        for other_file in ModelFile:
            if other_file is not file:
                (folder / other_file).unlink(missing_ok=True)


def _serialize(content: Content) -> tuple[ModelFile, bytes]:
    if isinstance(content, OnnxGraph):
        return ModelFile.ONNX, content
    if isinstance(content, dict):
        text = json.dumps(content, allow_nan=False) + "\n"
        return ModelFile.JSON, text.encode()

    import joblib

    buffer = io.BytesIO()
    joblib.dump(content, buffer)
    return ModelFile.JOBLIB, buffer.getvalue()


def _deserialize(file: ModelFile, data: bytes) -> Content:
    content: Content
    match file:
        case ModelFile.ONNX:
            content = data
        case ModelFile.JSON:
            content = json.loads(data)
            if not isinstance(content, dict):
                raise ValueError("it is not a JSON object")
        case ModelFile.JOBLIB:
            import joblib

            # An estimator or, in format version 1, also plain data.
            content = joblib.load(io.BytesIO(data))
    return content


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _write_file(path: Path, data: bytes) -> None:
    # Whatever the umask, a new file must not be writable by others.
    path.touch(mode=0o644)
    path.write_bytes(data)


def read_card(folder: Path) -> Card:
    """Read and validate the card in a model folder."""
    path = folder / CARD_FILE
    if not path.is_file():
        raise HearthwatchError(
            f"model {folder} has no {CARD_FILE}: "
            "name a folder that `hearthwatch train` wrote"
        )
    try:
        fields = json.loads(read_text(path))
        version = fields["format_version"]
    except (ValueError, KeyError, TypeError):
        raise HearthwatchError(
            f"model {folder}: {CARD_FILE} is not JSON with a format_version"
        ) from None
    if version not in READABLE_FORMAT_VERSIONS:
        raise HearthwatchError(
            f"model {folder} has format version {version}; "
            f"this release reads up to {max(READABLE_FORMAT_VERSIONS)}"
        )
    try:
        return Card.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        field_name = fault["loc"][0]
        raise HearthwatchError(
            f"model {folder}: {field_name} in {CARD_FILE}: {fault['msg']}"
        ) from None


# The model that was last loaded from each folder.
_loaded_models: dict[Path, Model] = {}
_loading_lock = threading.Lock()


def load_model(
    folder: Path, sensor: str, radio: str, alike: Collection[str] = ()
) -> Model:
    """Return the model that a folder holds now, ready to predict.

    It must have been trained on the format `radio`, or on one of those in `alike`.
    Callers that name the same folder share one `Model` until the folder is retrained.
    This reads files and can be slow, so the daemon must call it in a thread.
    """
    try:
        card = read_card(folder)
        _check_card_fits(folder, card, sensor, radio, alike)
        real_folder = folder.resolve()
        with _loading_lock:
            model = _loaded_models.get(real_folder)
            # A card holds its model's checksum, so retraining always changes it.
            if model is None or model.card != card:
                model = _read_model(folder, card)
                _loaded_models[real_folder] = model
            return model
    except OSError as error:
        raise HearthwatchError(f"model {folder} cannot be read: {error}") from None


def _check_card_fits(
    folder: Path, card: Card, sensor: str, radio: str, alike: Collection[str]
) -> None:
    if card.sensor != sensor:
        raise HearthwatchError(
            f"model {folder} is for the {card.sensor} sensor, not {sensor}"
        )
    if card.radio != radio and card.radio not in alike:
        raise HearthwatchError(
            f"model {folder} was trained on the {card.radio} radio, not {radio}. "
            "They measure the signal too differently to share a model: "
            f"train one on {radio} recordings"
        )


def _read_model(folder: Path, card: Card) -> Model:
    data = (folder / card.file).read_bytes()
    if _checksum(data) != card.sha256:
        raise HearthwatchError(
            f"model {folder}: the checksum of {card.file} is not the one on its card"
        )
    if card.file is ModelFile.JOBLIB:
        _check_joblib_permissions(folder)
    try:
        model = Model(card, _deserialize(card.file, data))
        model.prepare()
    except Exception as error:
        # ONNX Runtime's errors share no base class, and unpickling can raise anything.
        reason = " ".join(str(error).split()) or type(error).__name__
        raise HearthwatchError(
            f"model {folder}: {card.file} cannot be loaded: {reason}"
        ) from None
    return model


def _check_joblib_permissions(folder: Path) -> None:
    """Raise if another user could have changed the model, or swapped its folder."""
    own_paths = [folder / ModelFile.JOBLIB, folder / CARD_FILE, folder]
    for path in [*own_paths, *folder.resolve().parents]:
        if _others_can_write(path, is_parent=path not in own_paths):
            raise HearthwatchError(
                f"model {folder} is a joblib file, which runs code when loaded, "
                f"and others can write to {path}: "
                "make it yours or root's, and `chmod go-w` it"
            )


def _others_can_write(path: Path, is_parent: bool) -> bool:
    status = path.stat()
    owned_by_root = status.st_uid == 0
    owned_by_us = status.st_uid == os.geteuid()
    if not owned_by_root and not owned_by_us:
        return True
    if is_parent and status.st_mode & stat.S_ISVTX:
        # In a sticky folder, such as /tmp, others cannot replace what is not theirs.
        return False
    return bool(status.st_mode & (stat.S_IWGRP | stat.S_IWOTH))
