"""Run networks in ONNX Runtime for repro, by the protocol of the Go package `stream`.

Each batch runs on one thread, and several run at once. That is quicker than sharing a batch among
the cores, and its result does not depend on how many there are.
"""

import functools
import json
import math
import os
import sys
import threading
import traceback
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Array = NDArray[Any]
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class Network:
    """A model, with the way in which pictures become its input."""

    def __init__(self, model: bytes, settings: dict[str, Any]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # errors are raised as well
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", settings["folder"])
        self.session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self.settings = settings
        self.takes_batch = functools.cache(self.try_batch)

    def prepare(self, pictures: Array) -> Array:
        """Turn bytes of the shape (pictures, height, width, RGB) into the network's input."""
        s = self.settings
        if s["channels"] == "grey":
            planes = [pictures @ LUMA]
        else:
            planes = [pictures[..., "rgb".index(letter)] for letter in s["channels"]]
        height, width = pictures.shape[1:3]
        multiple = s["multiple"] or 1
        x = np.empty((len(pictures), len(planes), height + -height % multiple, width + -width % multiple), np.float32)
        x[:, :, height:] = x[:, :, :, width:] = 0
        for c, (plane, mean, scale) in enumerate(zip(planes, s["mean"], s["scale"])):
            x[:, c, :height, :width] = plane
            if mean != 0:
                x[:, c] -= mean
            if scale != 1:
                x[:, c] *= scale
        return np.ascontiguousarray(x.transpose(0, 2, 3, 1) if s["channels_last"] else x, s["dtype"])

    def once(self, pictures: Array) -> list[Array]:
        """Run the model on one batch, and return each of its outputs."""
        outputs: list[Array] = self.session.run(None, {self.settings["input"]: self.prepare(pictures)})
        for y in outputs:
            if y.shape[:1] != (len(pictures),):
                raise ValueError(f"the output for {len(pictures)} pictures has the shape {y.shape}, not a row for each")
        return outputs

    def in_batches(self, pictures: Array, size: int) -> Array:
        """Return the output for each picture. Several outputs are flattened and joined."""
        results = []
        for first in range(0, len(pictures), size):
            batch = pictures[first : first + size]
            outputs = self.once(batch if len(batch) == size else np.resize(batch, (size, *batch.shape[1:])))
            y = outputs[0] if len(outputs) == 1 else np.concatenate([y.reshape(size, -1) for y in outputs], axis=1)
            results.append(y[: len(batch)])
        return np.concatenate(results)

    def try_batch(self, shape: tuple[int, ...]) -> bool:
        """Tell whether a model that was exported for one picture gives the same for many at once.

        It may fail on them, or mix them. The trial pictures are fixed, so the answer depends on no clip.
        """
        brightness = np.linspace(1, 0.1, shape[0]).reshape(-1, 1, 1, 1)
        pictures = (np.random.default_rng(0).integers(0, 256, shape) * brightness).astype(np.uint8)
        singly = self.in_batches(pictures, 1).astype(float)
        try:
            together = self.in_batches(pictures, len(pictures))
        except Exception:  # noqa: BLE001 - ONNX Runtime's errors have no common class
            return False
        return together.shape == singly.shape and bool(np.abs(together - singly).max() < 1e-4 * np.ptp(singly, axis=0).max())

    def run(self, pictures: Array) -> Array:
        """Return the output for each picture, with the channels of a map first."""
        size = self.settings["batch"] or len(pictures)
        if size == 1 and 1 < len(pictures) == self.settings["wish"] and self.takes_batch(pictures.shape):
            size = len(pictures)
        y = self.in_batches(pictures, size)
        return y.transpose(0, 3, 1, 2) if self.settings["channels_last"] and y.ndim == 4 else y


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for an answer
    reading, writing = threading.Lock(), threading.Lock()
    networks: dict[int, Network] = {}

    def answer(request: dict[str, Any], content: bytes) -> None:
        line: dict[str, Any] = {"id": request["id"]}
        y = None
        try:
            if "load" in request:
                networks[request["network"]] = Network(content, request["load"])
                y = np.empty(0, "<f4")
            else:
                pictures = np.frombuffer(content, np.uint8).reshape(request["shape"])
                y = np.ascontiguousarray(networks[request["network"]].run(pictures), "<f4")
            line.update(shape=y.shape, dtype="float32")
        except Exception as error:  # noqa: BLE001 - whatever it is, repro waits to hear it
            line.update(error=(" ".join(str(error).split()) or repr(error))[:2000])
        with writing:
            answers.write(json.dumps(line).encode() + b"\n")
            if y is not None:
                answers.write(y.data)
                answers.write(b"\n")
            answers.flush()

    def serve() -> None:
        """Read a request only when free to run it, so that its pictures are in this core's cache."""
        try:
            while True:
                with reading:
                    header = sys.stdin.buffer.readline()
                    if not header:
                        os._exit(0)  # every answer is flushed, and tidying up would only take time
                    request = json.loads(header)
                    content = sys.stdin.buffer.read(math.prod(request["shape"]))
                answer(request, content)
        except Exception:  # noqa: BLE001 - repro would wait for ever for the lost request
            traceback.print_exc()
            os._exit(1)

    for _ in range(int(sys.argv[1]) - 1):
        threading.Thread(target=serve).start()
    serve()


if __name__ == "__main__":
    main()
