"""Kernels as WebAssembly. `publish` compiles them, and Pyodide runs them in its own memory."""
