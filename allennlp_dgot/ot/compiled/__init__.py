"""What the numba kernels share. Import it just before one runs: numba is slow to load.

numba's cache watches only the file that defines a kernel, so after editing this package delete
the `*.nbi` files under `__pycache__`.
"""
