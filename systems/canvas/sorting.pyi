# Only other kernels use this module.
