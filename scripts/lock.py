"""Write requirements.lock: the installed version of everything that saferl[dev] needs."""

import re
import sys
import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PYTHONS = ("3.11.0", "3.11.2", "3.12.0")  # the first of each series, and Debian 12's
# Not on every platform: torch's CUDA build brings its own, and pyproject.toml pins CARLA's client.
UNLOCKED = re.compile("nvidia-.*|cuda-.*|triton|carla")


def needs(name: str, extra: str) -> list[Requirement]:
    """What a package, or one of its extras, requires on this machine."""
    if name == "saferl":  # its installed metadata may be older than pyproject.toml
        project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
        listed = project["optional-dependencies"][extra] if extra else project["dependencies"]
    else:
        listed = distribution(name).requires or []
    every = map(Requirement, listed)
    return [n for n in every if n.marker is None or n.marker.evaluate({"extra": extra})]


def needed() -> list[str]:
    """The name of every package that saferl[dev] brings."""
    waiting, seen = [("saferl", "dev")], set()
    while waiting:
        package = waiting.pop()
        if package not in seen and not UNLOCKED.fullmatch(package[0]):
            seen.add(package)
            for need in needs(*package):
                waiting += [(canonicalize_name(need.name), e) for e in ("", *need.extras)]
    return sorted({name for name, _ in seen} - {"saferl"})


def refused_pythons(name: str) -> list[str]:
    """Those of `PYTHONS` that the installed version of a package does not run on."""
    allowed = SpecifierSet(",".join(distribution(name).metadata.get_all("Requires-Python", [])))
    return [python for python in PYTHONS if python not in allowed]


def main() -> None:
    names = needed()
    for name in names:
        if refused := refused_pythons(name):
            sys.exit(
                f"The installed {name} refuses Python {refused[0]}. Install one that runs on it."
            )
    # A local suffix such as +cpu names one platform's build, so it is left off.
    pins = [f"{name}=={distribution(name).version.split('+')[0]}\n" for name in names]
    (ROOT / "requirements.lock").write_text("# Written by `make lock`.\n" + "".join(pins))


if __name__ == "__main__":
    main()
