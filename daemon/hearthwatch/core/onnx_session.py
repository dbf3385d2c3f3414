"""Running an ONNX graph with ONNX Runtime."""

import os

import numpy as np

from hearthwatch.core.pipeline import Floats

# Only fatal errors are logged. The others are raised, and their callers report them.
LOG_SEVERITY_FATAL = 4


class OnnxSession:
    """An ONNX graph that is ready to run. Creating one is slow."""

    def __init__(self, graph: bytes) -> None:
        # ONNX Runtime reads this only once, when it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False
        options.log_severity_level = LOG_SEVERITY_FATAL
        self._session = onnxruntime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"]
        )
        self._input_name: str = self._session.get_inputs()[0].name

    def run(self, batch: Floats) -> Floats:
        """Return the graph's last output for a batch of float32 inputs."""
        outputs = self._session.run(None, {self._input_name: batch})
        return np.asarray(outputs[-1])
