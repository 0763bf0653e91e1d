"""Run a graph on ONNX Runtime."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError, UsageError

Floats = NDArray[np.float32]
CPU = "CPUExecutionProvider"
_ALIASES = {"directml": "dml"}
_GPUS = ("cuda", "rocm", "migraphx", "dml", "coreml")


def providers(device: str | None) -> list[str]:
    """ONNX Runtime's providers for a device such as `cpu`, `gpu`, `cuda` or `coreml`."""
    wanted = (device or "cpu").lower().removesuffix("executionprovider")
    if wanted == "cpu":
        return [CPU]
    import onnxruntime

    installed = {
        n.lower().removesuffix("executionprovider"): n for n in onnxruntime.get_available_providers()
    }
    installed.pop("azure", None)  # a remote service, which every build lists
    for name in _GPUS if wanted == "gpu" else [_ALIASES.get(wanted, wanted)]:
        if name in installed:
            return [installed[name], CPU]
    raise UsageError(
        f"ONNX Runtime here has no device {device!r}, only {', '.join(installed)}. Install a build that "
        "has it in place of onnxruntime (onnxruntime-gpu for CUDA), or leave out --device."
    )


class GraphError(EarmarkError, RuntimeError):
    """ONNX Runtime could not load or run a graph."""


class Session:
    """A graph with one output, called with its inputs in order."""

    def __init__(self, model: bytes, *, threads: int = 1, device: str | None = None) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # failures are raised, so need no logging too
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        wanted = providers(device)
        try:
            self._session = onnxruntime.InferenceSession(model, options, wanted, enable_fallback=False)
        except Exception as error:  # its errors share no base class
            raise GraphError(f"ONNX Runtime cannot load the model ({str(error).strip()}).") from error
        if wanted[0] not in self._session.get_providers():
            raise EarmarkError(
                f"The device {device} did not start. Check its drivers, or leave out --device."
            )
        self._inputs = [declared.name for declared in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray[Any]) -> Floats:
        try:
            output: Floats = self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))[0]
        except Exception as error:
            shape = " by ".join(map(str, inputs[0].shape))
            raise GraphError(f"The model failed on {shape} numbers ({str(error).strip()}).") from error
        return output
