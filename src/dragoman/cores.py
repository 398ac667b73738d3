"""How many cores this process may use, which in a container or under `taskset` is fewer than the machine has."""

import math
import os
from contextlib import suppress
from pathlib import Path

CONTROL_GROUPS, OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    """The libraries that know this take longer to import than a sentence takes to translate."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, round(min([allowed, *_quotas()])))


def _quotas() -> list[float]:
    """Linux's limits on CPU time, in cores. One on any group above the process's own holds too."""
    names = [Path("/")]
    with suppress(OSError):
        names += [Path(line.split(":", 2)[2]) for line in OWN_GROUPS.read_text().splitlines()]
    groups = {group.relative_to("/") for name in names for group in (name, *name.parents)}
    version_2 = [_quota(CONTROL_GROUPS / group / "cpu.max") for group in groups]
    folders = [CONTROL_GROUPS / "cpu" / group for group in groups]
    return version_2 + [_quota(folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us") for folder in folders]


def _quota(*files: Path) -> float:
    try:
        quota, period = (int(word) for file in files for word in file.read_text().split())
    except (OSError, ValueError):  # There is no such group, or its quota is "max".
        return math.inf
    return quota / period if quota > 0 else math.inf
