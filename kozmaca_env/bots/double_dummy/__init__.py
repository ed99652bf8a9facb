"""The kernels behind `solve`: a search of two sides' play with all cards open."""
