"""Write requirements.lock: the installed version of everything that saferl[dev] needs."""

from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def main() -> None:
    waiting, seen = [("saferl", "dev")], set()
    while waiting:
        name, extra = waiting.pop()
        if (name, extra) in seen:
            continue
        seen.add((name, extra))
        for need in map(Requirement, distribution(name).requires or []):
            if need.marker is None or need.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(need.name), e) for e in ("", *need.extras)]
    # A local suffix such as +cpu names one platform's build, so it is left off.
    names = sorted({name for name, _ in seen} - {"saferl"})
    pins = [f"{name}=={distribution(name).version.split('+')[0]}\n" for name in names]
    Path("requirements.lock").write_text("# Written by `make lock`.\n" + "".join(pins))


if __name__ == "__main__":
    main()
