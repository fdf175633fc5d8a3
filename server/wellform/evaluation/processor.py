"""What the processor can do, and how much of it a server uses."""

import asyncio
import re

import cpuinfo
import psutil

_GLANCE_SECONDS = 0.25
_FOR_MATRICES = re.compile(r"avx2|avx512f|avx(?:512)?_?vnni|amx_int8|asimddp|i8mm")


def instruction_sets() -> list[str]:
    """Those that decide the speed of a model."""
    flags = cpuinfo.get_cpu_info().get("flags", ())
    return sorted({flag.replace("_", "") for flag in flags if _FOR_MATRICES.fullmatch(flag)})


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system + times.children_user + times.children_system


async def until_idle(process_id: int) -> None:
    process, before = psutil.Process(process_id), None
    while before != (now := cpu_seconds(process)):
        before = now
        await asyncio.sleep(_GLANCE_SECONDS)
