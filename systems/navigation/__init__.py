"""Paths, flow fields and sight over tile layers.

The kernels work in axial places `(a, b)`, in which every tile shape has the same steps everywhere. Only the layers are
read by their cells, `(x, y)`.
"""
