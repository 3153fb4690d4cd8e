"""Serve the project in JupyterLab, on loopback, and open the tour. Arguments go to JupyterLab."""

import sys
from pathlib import Path
from typing import Any

from ipykernel.ipkernel import IPythonKernel
from jupyter_client.kernelspec import get_kernel_spec
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from jupyterlab.labapp import LabApp

ROOT = Path(__file__).resolve().parent.parent
KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}


class KernelsAtTheRoot(AsyncMappingKernelManager):
    """Starts every kernel in the served folder, so that a path means what it does in a terminal."""

    def cwd_for_path(self, path: str, **_: Any) -> str:
        return self.root_dir


def python_metadata(model: dict[str, Any]) -> dict[str, Any] | None:
    """The metadata of a file, if it is a notebook for this Python."""
    if model.get("type") != "notebook" or not model.get("content"):
        return None
    metadata = model["content"]["metadata"]
    return metadata if metadata.get("kernelspec", {}).get("name") == KERNELSPEC["name"] else None


class PortableNotebooks(AsyncLargeFileManager):
    """Keeps this machine's kernel and version of Python out of the notebooks' files.

    JupyterLab writes both into a notebook when its kernel starts, and then autosaves. So it is
    served a notebook that has them already, and they are taken out again when it saves.
    """

    async def get(self, *args: Any, **keywords: Any) -> dict[str, Any]:
        model = await super().get(*args, **keywords)
        if metadata := python_metadata(model):
            metadata["kernelspec"]["display_name"] = get_kernel_spec("python3").display_name
            metadata["language_info"] = IPythonKernel.language_info
        return model

    async def save(self, model: dict[str, Any], path: str = "") -> dict[str, Any]:
        if metadata := python_metadata(model):
            metadata["kernelspec"] = KERNELSPEC
            metadata.pop("language_info", None)
        return await super().save(model, path)


if __name__ == "__main__":
    LabApp.launch_instance(
        [
            "--ip=127.0.0.1",
            "--allow-root",  # containers have no other user
            f"--ServerApp.root_dir={ROOT}",
            "--ServerApp.kernel_manager_class=__main__.KernelsAtTheRoot",
            "--ServerApp.contents_manager_class=__main__.PortableNotebooks",
            "--LabApp.default_url=/lab/tree/nbs/index.ipynb",
            *sys.argv[1:],
        ]
    )
