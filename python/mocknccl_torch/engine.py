"""The engine's functions for the adapter. Their contracts are in the Java package org.mocknccl.cuda.operator."""

from __future__ import annotations

import ctypes
import functools
from array import array
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from typing import Any

import torch

NOW, DEFERRED, CAPTURED = range(3)
NO_LIMIT = 2**63 - 1

_process = ctypes.CDLL(None)
current_stream: Callable[[int], int] = torch._C._cuda_getCurrentRawStream


def _function(name: str, *parameters: Any, result: Any = c_int) -> Any:
    function = _process[name]
    function.argtypes, function.restype = parameters, result
    return function


_begin = _function("mockncclBeginOperator", c_int, c_void_p, c_int, ctypes.POINTER(c_int))
_submit = _function("mockncclSubmitOperator", c_int, c_void_p, c_char_p, c_char_p, c_size_t, c_size_t)
_skip = _function("mockncclSkipOperator", c_int, c_void_p, c_char_p, c_char_p, c_size_t, c_int)
_get_data_limit = _function("mockncclGetDataLimit", ctypes.POINTER(c_size_t))
_reads_unknown = _function("mockncclReadsUnknown", c_char_p, c_size_t, ctypes.POINTER(c_int))
_mark_fresh = _function("mockncclMarkFresh", c_int, c_void_p, c_void_p, c_size_t)
_attach_worker = _function("mockncclAttachWorker", c_void_p, c_size_t)
_finish_job = _function("mockncclFinishJob", c_size_t, c_char_p)
_announce_group = _function("mockncclAnnounceGroup", c_char_p, c_int)
_get_stand_ins = _function("mockncclGetStandIns", c_char_p, c_int, c_void_p)
_get_unique_id = _function("ncclGetUniqueId", c_void_p)
_error_text = _function("cudaGetErrorString", c_int, result=c_char_p)
cancel = _function("mockncclCancelOperator")
detach_worker = _function("mockncclDetachWorker")

# Time between these two is the simulator's, and the program's clock does not show it.
stop_clock = _function("mockncclStopClock")
resume_clock = _function("mockncclResumeClock")


def _check(code: int) -> None:
    if code:
        text = f"CUDA error: {_error_text(code).decode()}\nA line above that starts with 'mocknccl:' gives the cause."
        raise getattr(torch, "AcceleratorError", RuntimeError)(text)


def begin(device: int, stream: int, may_defer: bool) -> int:
    turn = c_int()
    _check(_begin(device, stream, may_defer, turn))
    return turn.value


def submit(device: int, stream: int, name: bytes, description: list[int], job: int = 0) -> None:
    words = array("q", description).tobytes()
    _check(_submit(device, stream, name, words, len(words), job))


def skip(device: int, stream: int, name: bytes, description: list[int], guessed: bool) -> None:
    words = array("q", description).tobytes()
    _check(_skip(device, stream, name, words, len(words), guessed))


@functools.cache
def data_limit_bytes() -> int:
    limit = c_size_t()
    _check(_get_data_limit(limit))
    return limit.value


def reads_unknown(description: list[int]) -> bool:
    """Only for an operator whose turn is now."""
    words, answer = array("q", description).tobytes(), c_int()
    _check(_reads_unknown(words, len(words), answer))
    return bool(answer.value)


def mark_fresh(device: int, stream: int, address: int, size_bytes: int) -> None:
    _check(_mark_fresh(device, stream, address, size_bytes))


def attach_worker(descriptor: int) -> None:
    """The engine writes the number of each job that is due to the descriptor, as 8 bytes; negated to skip it."""
    _check(_attach_worker(ctypes.cast(_process.eventfd_write, c_void_p), descriptor))


def finish_job(job: int, failure: str) -> None:
    _check(_finish_job(job, failure.encode(errors="replace")))


def announce_group(job_ranks: list[int]) -> None:
    """Says whose communicator this thread makes next. Phantoms in the engine has the contract."""
    _check(_announce_group(array("i", job_ranks).tobytes(), len(job_ranks)))


def stand_ins(job_ranks: list[int]) -> list[int]:
    """For each rank of a group, the real one that stands for it."""
    result = (c_int * len(job_ranks))()
    _check(_get_stand_ins(array("i", job_ranks).tobytes(), len(job_ranks), result))
    return list(result)


def unique_id() -> bytes:
    result = ctypes.create_string_buffer(128)
    if code := _get_unique_id(result):
        raise RuntimeError(f"ncclGetUniqueId failed with NCCL error {code}")
    return result.raw
