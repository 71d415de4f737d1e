"""Which records come from one machine."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

Name = TypeVar("Name")


@dataclass(frozen=True)
class Hardware:
    os: str
    cpu: str
    cores: int
    gpu: str | None

    @classmethod
    def of(cls, machine: Mapping[str, Any]) -> "Hardware":
        gpu = machine.get("gpu") if machine["device"] == "cpu" else machine["device_name"]
        return cls(machine["os"], machine["cpu"], machine["cores"], gpu)

    @property
    def host(self) -> "Hardware":
        return replace(self, gpu=None)

    @property
    def identity(self) -> tuple[object, ...]:
        """A GPU's host does not count: a rented GPU comes in another one each time."""
        return (self.os, self.gpu) if self.gpu else (self.os, self.cpu, self.cores)

    def __str__(self) -> str:
        return f"{self.gpu or f'{self.cpu}, {self.cores} cores'}, {self.os}"


def hardware_of(machines: Mapping[Name, Mapping[str, Any]]) -> dict[Name, Hardware]:
    """A record that names no GPU has the one that other records of its host name."""
    stated = {name: Hardware.of(machine) for name, machine in machines.items()}
    counted = reversed(Counter(stated.values()).most_common())
    gpus = {each.host: each.gpu for each, _ in counted if each.gpu}
    return {n: replace(h, gpu=h.gpu or gpus.get(h.host)) for n, h in stated.items()}


def commonest(hardware: Mapping[Name, Hardware]) -> Hardware:
    counts = Counter(each.identity for each in hardware.values())
    return max(hardware.values(), key=lambda each: counts[each.identity])


def torch_release(machine: Mapping[str, Any]) -> str:
    return ".".join(machine["torch"].split(".")[:2])
