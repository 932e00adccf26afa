# Making numpy arrays from C, at a third of the cost of a Python call. A module that uses this calls `import_array`.

cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF


cdef extern from "numpy/arrayobject.h":
    ctypedef struct Descriptor "PyArray_Descr":
        pass
    object PyArray_NewFromDescr(PyTypeObject*, Descriptor*, int, cnp.npy_intp*, cnp.npy_intp*, void*, int, PyObject*)


cdef inline object new_vector(kind, dtype, cnp.npy_intp length):
    """Return a flat array of some class, with undefined content."""
    Py_INCREF(dtype)  # numpy takes this reference
    return PyArray_NewFromDescr(<PyTypeObject*>kind, <Descriptor*><PyObject*>dtype, 1, &length, NULL, NULL, 0, NULL)


cdef inline object first_rows(whole, cnp.npy_intp count, bint writable):
    """Return `whole[:count]` of a contiguous array."""
    cdef cnp.npy_intp shape[64]
    cdef int axis, ndim = cnp.PyArray_NDIM(whole)
    for axis in range(ndim):
        shape[axis] = cnp.PyArray_DIM(whole, axis) if axis else count
    dtype = (<cnp.ndarray>whole).descr
    Py_INCREF(dtype)
    cdef int flags = cnp.NPY_ARRAY_CARRAY if writable else cnp.NPY_ARRAY_CARRAY_RO
    cdef void* data = cnp.PyArray_DATA(whole)
    result = PyArray_NewFromDescr(
        <PyTypeObject*>cnp.ndarray, <Descriptor*><PyObject*>dtype, ndim, shape, NULL, data, flags, NULL
    )
    cnp.set_array_base(result, whole)
    return result
