"""The rules as Numba kernels over `state.TABLE` rows. Nothing here checks its input."""
