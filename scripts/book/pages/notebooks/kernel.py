"""Run code cells in a real kernel. This happens inside an isolated job."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from bs4 import BeautifulSoup

from book.pages.source.notebook_file import SourceCell
from book.project import PACKAGE


@dataclass
class Execution:
    outputs: list[list[dict[str, Any]]] = field(default_factory=list)  # for each cell
    html: list[list[str]] = field(default_factory=list)  # the same, as mkdocs-jupyter shows it
    fault: str | None = None  # of the cell after those in `outputs`


def execute(cells: Sequence[SourceCell], time_limit: int) -> Execution:
    # Imported here, since they are slow to import and most builds run no notebook.
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpecManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    del os.environ["MPLBACKEND"]  # so that figures are outputs
    os.environ["IPYTHONDIR"] = tempfile.mkdtemp(dir="..")  # none of the author's start-up files
    paths = [os.environ.get("PYTHONPATH"), str(PACKAGE.parent)]  # the book may not be installed
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    notebook = nbformat.v4.new_notebook(
        cells=[
            nbformat.v4.new_code_cell(c.code, metadata={"tags": list(c.tags)}) for c in cells
        ]
    )
    # With no folder of kernels, "python3" is the Python that runs the build.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, manager, timeout=time_limit, shutdown_kernel="immediate")
    done = Execution()
    with client.setup_kernel(cleanup_kc=True):
        for number, cell in enumerate(notebook.cells):
            try:
                client.execute_cell(cell, number)
            except CellExecutionError as error:
                done.fault = f"it raised {error.ename}: {error.evalue}"
            except CellTimeoutError:
                done.fault = f"it did not finish within {time_limit} s"
            except DeadKernelError:
                done.fault = "the kernel died in it, perhaps for want of memory"
            if done.fault:
                return done
            # Warnings name this machine's folders, and progress bars tell a reader nothing.
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            done.outputs.append(cell.outputs)
    done.html = rendered_outputs(notebook)
    return done


def rendered_outputs(notebook: nbformat.NotebookNode) -> list[list[str]]:
    """Less the style sheets and scripts of mkdocs-jupyter's own page, which weigh 600 kB."""
    from mkdocs_jupyter.convert import nb2html

    nbformat.write(notebook, path := Path("../executed.ipynb"))
    soup = BeautifulSoup(nb2html(str(path)), "html.parser")
    return [
        [str(output) for output in cell.select(".jp-OutputArea-output")]
        for cell in soup.select(".jp-Notebook > .jp-CodeCell")
    ]
