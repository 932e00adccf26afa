# The priority queue of a search whose priorities never fall. It is all inline, so this file has no module of its own.
#
# Items that tie with the lowest priority wait on a stack, and the rest in a binary heap. Grids are full of ties, so
# most items never meet the heap. Taking the latest of them first also sends A* straight across open ground.

from cpython.mem cimport PyMem_Free, PyMem_Realloc


cdef struct Stack:
    void** items
    Py_ssize_t count
    Py_ssize_t capacity


cdef struct Entry:
    double priority
    void* item


cdef struct Heap:
    Entry* items
    Py_ssize_t count
    Py_ssize_t capacity


cdef struct Frontier:
    Stack ties
    Heap heap
    double tie_limit  # the lowest priority, plus what rounding may add to an equal one


cdef inline void* grown(void* block, Py_ssize_t* capacity, size_t item_size) except NULL:
    block = PyMem_Realloc(block, (2 * capacity[0] + 256) * item_size)
    if block == NULL:
        raise MemoryError("there is no memory left for the search; give a smaller rect")
    capacity[0] = 2 * capacity[0] + 256
    return block


cdef inline int append(Stack* stack, void* item) except -1:
    if stack.count == stack.capacity:
        stack.items = <void**>grown(stack.items, &stack.capacity, sizeof(void*))
    stack.items[stack.count] = item
    stack.count += 1
    return 0


cdef inline void free_stack(Stack* stack) noexcept:
    PyMem_Free(stack.items)
    stack[0] = Stack(NULL, 0, 0)


cdef inline void free_frontier(Frontier* frontier) noexcept:
    free_stack(&frontier.ties)
    PyMem_Free(frontier.heap.items)
    frontier.heap = Heap(NULL, 0, 0)


cdef inline void clear(Frontier* frontier) noexcept:
    frontier.ties.count = 0
    frontier.heap.count = 0
    frontier.tie_limit = 0


cdef inline int push(Frontier* frontier, double priority, void* item) except -1:
    if priority <= frontier.tie_limit:
        return append(&frontier.ties, item)
    return insert(&frontier.heap, priority, item)


cdef inline int insert(Heap* heap, double priority, void* item) except -1:
    cdef Py_ssize_t hole = heap.count
    if hole == heap.capacity:
        heap.items = <Entry*>grown(heap.items, &heap.capacity, sizeof(Entry))
    heap.count += 1
    while hole and priority < heap.items[(hole - 1) >> 1].priority:
        heap.items[hole] = heap.items[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap.items[hole] = Entry(priority, item)
    return 0


cdef inline void* pop(Frontier* frontier) except? NULL:
    """Remove and return an item of the lowest priority, or NULL if there are none."""
    cdef Heap* heap = &frontier.heap
    if not frontier.ties.count:
        if not heap.count:
            return NULL
        frontier.tie_limit = heap.items[0].priority * (1 + 1e-12)
        while heap.count and heap.items[0].priority <= frontier.tie_limit:
            append(&frontier.ties, heap.items[0].item)
            remove_top(heap)
    frontier.ties.count -= 1
    return frontier.ties.items[frontier.ties.count]


cdef inline void remove_top(Heap* heap) noexcept:
    heap.count -= 1
    cdef Entry last = heap.items[heap.count]
    cdef Py_ssize_t hole = 0
    cdef Py_ssize_t child = 1
    while child < heap.count:
        child += heap.items[child + 1].priority < heap.items[child].priority
        if last.priority <= heap.items[child].priority:
            break
        heap.items[hole] = heap.items[child]
        hole = child
        child = 2 * hole + 1
    heap.items[hole] = last
