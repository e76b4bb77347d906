"""Arrays of NumPy, CuPy and PyTorch: lent to the library in place, and made from its results."""

import sys
from functools import cache
from typing import Any

import numpy as np

from . import _core
from ._errors import InvalidArgument

Array = Any  # Of NumPy, CuPy or PyTorch, the last two of which need not be installed
INT32, INT64 = np.dtype(np.int32), np.dtype(np.int64)


@cache
def scalar_type(*dtypes: np.dtype) -> np.dtype:
    """The one of the library's four types that holds all of these."""
    for dtype in dtypes:
        if dtype.kind not in "biufc" or dtype.char in "gG":
            raise TypeError(
                f"values must be integers, or real or complex in up to double precision, not {dtype}"
            )
    common = np.result_type(*dtypes)
    return np.dtype({"e": "f", "f": "f", "F": "F", "D": "D"}.get(common.char, "d"))


class Operand:
    """A NumPy array. The classes below say how the other libraries differ."""

    __slots__ = ("backend", "data", "dtype", "name")

    def __init__(self, data: Array, name: str) -> None:
        self.data, self.name = data, name
        self.dtype: np.dtype = data.dtype
        self.backend = "host"

    def _share(self, data: Array, dtype: np.dtype) -> Any:
        data = np.ascontiguousarray(data, dtype)
        return data if data.flags.aligned else data.copy()

    def _flat(self, output: _core.Output) -> Array:
        return output.numpy()

    def is_by_columns(self) -> bool:
        return self.data.flags.f_contiguous

    def lend(self, dtype: np.dtype, transposed: bool = False) -> Any:
        """The values in C order, copied only if their type or layout is another."""
        if self.dtype != dtype and scalar_type(self.dtype).kind == "c" and dtype.kind != "c":
            raise TypeError(
                f"{self.name} is {self.dtype}, but the solver works in {dtype}; pass it a complex dtype"
            )
        return self._share(self.data.T if transposed else self.data, dtype)

    def lend_indices(self) -> Any:
        if self.dtype.kind not in "iu" and 0 not in self.data.shape:  # NumPy takes [] for floats.
            raise TypeError(f"{self.name} must be integers, not {self.dtype}")
        return self._share(self.data, INT32 if self.dtype == INT32 else INT64)

    def lend_vectors(self, dtype: np.dtype) -> Any:
        """A vector, or a block with a column for each."""
        shape = self.data.shape
        if len(shape) != 1 and (len(shape) != 2 or shape[1] == 0):
            raise InvalidArgument(
                f"{self.name} has the shape {tuple(shape)}, but must be a vector or have a column for each vector"
            )
        return self.lend(dtype, len(shape) == 2)

    def make(self, output: _core.Output, *shape: int) -> Array:
        """The output as an array of this library, on this device."""
        return self._flat(output).reshape(*shape) if shape else self._flat(output)

    def make_vectors(self, output: _core.Output) -> Array:
        """The same, with this operand's columns."""
        if self.data.ndim == 1:
            return self._flat(output)
        columns = self.data.shape[1]
        return self.make(output, columns, output.size // columns).T


class CupyOperand(Operand):
    """DLPack makes the library's stream wait for the current one. Results are complete when a call returns,
    and are in CuPy's own memory, so that freeing them follows its rules for streams."""

    __slots__ = ()

    def __init__(self, data: Array, name: str) -> None:
        super().__init__(data, name)
        self.backend = f"gpu:{data.device.id}"

    def _share(self, data: Array, dtype: np.dtype) -> Any:
        with data.device:
            data = data.astype(dtype, order="C", copy=False)
            return data.__dlpack__(stream=_core.stream(self.backend))

    def _flat(self, output: _core.Output) -> Array:
        with self.data.device:
            flat = sys.modules["cupy"].empty(output.size, output.letter)
        output.copy_to(self._share(flat, flat.dtype))
        return flat


class TorchOperand(Operand):
    """As for CuPy."""

    __slots__ = ()

    def __init__(self, data: Array, name: str) -> None:
        self.data, self.name = data.detach(), name
        if data.device.type not in ("cpu", "cuda"):
            raise TypeError(f"{name} is on the device {data.device}, but must be on the CPU or a CUDA GPU")
        if data.layout != sys.modules["torch"].strided:
            raise TypeError(f"{name} must be a dense tensor, not {data.layout}")
        self.dtype = type_named(data.dtype)
        self.backend = f"gpu:{data.device.index}" if data.is_cuda else "host"

    def _share(self, data: Array, dtype: np.dtype) -> Any:
        data = data.to(_torch_type(dtype)).resolve_conj().resolve_neg().contiguous()
        if not data.is_cuda:
            return data.numpy()
        with sys.modules["torch"].cuda.device(data.device):
            return data.__dlpack__(stream=_core.stream(self.backend))

    def _flat(self, output: _core.Output) -> Array:
        if not self.data.is_cuda:
            return sys.modules["torch"].from_numpy(output.numpy())
        dtype = np.dtype(output.letter)
        flat = self.data.new_empty(output.size, dtype=_torch_type(dtype))
        output.copy_to(self._share(flat, dtype))
        return flat

    def is_by_columns(self) -> bool:
        return self.data.T.is_contiguous()


@cache
def type_named(dtype: Any) -> np.dtype:
    """NumPy's type for PyTorch's, or for anything that NumPy takes as one."""
    name = str(dtype).removeprefix("torch.") if is_instance(dtype, "torch", "dtype") else dtype
    return np.dtype("float32" if name == "bfloat16" else name)


@cache
def _torch_type(dtype: np.dtype) -> Any:
    return getattr(sys.modules["torch"], dtype.name)


def is_instance(value: Any, module: str, kind: str) -> bool:
    """Without importing the module, since a value cannot come from one that is not loaded."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))


def operand(data: Array, name: str) -> Operand:
    if type(data) is np.ndarray:
        return Operand(data, name)
    if is_instance(data, "cupy", "ndarray"):
        return CupyOperand(data, name)
    if is_instance(data, "torch", "Tensor"):
        return TorchOperand(data, name)
    array = np.asarray(data)
    if array.dtype.kind not in "biufc":
        raise TypeError(f"{name} must be an array of numbers, not {type(data).__name__}")
    return Operand(array, name)


def lend_optional(data: Array, name: str, dtype: np.dtype) -> Any:
    return None if data is None else operand(data, name).lend_vectors(dtype)
