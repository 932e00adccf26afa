"""A stable radix sort of entries, from the most significant digit down.

Each pass spreads a range of entries over buckets by the span that their keys really have, so bits in which all agree
cost nothing. Small buckets are left to an insertion sort. The sort is stable, so two cores give the same order as one.
"""

from mainframe_ecs.systems.cores import run_both

cimport cython
from libc.stdint cimport UINT64_MAX, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from mainframe_ecs.systems.canvas.records cimport Entry


cdef extern from *:
    """
    #ifdef __GNUC__
    #define prefetch_for_writing(address) __builtin_prefetch(address, 1)
    #else
    #define prefetch_for_writing(address) ((void)0)
    #endif
    """
    void prefetch_for_writing(const void* address) noexcept nogil


cdef enum:
    MOST_BUCKETS = 1 << 12
    SHARED_BUCKETS = 1 << 9  # in a pass over more than the cache holds
    FEW = 20
    SAMPLES = 512
    BLOCK = 64  # entries whose destinations are fetched together


cdef struct Survey:
    uint64_t low
    uint64_t high
    bint ascends
    bint has_more_words


cdef inline uint64_t word_of(const Entry* entry, Keys keys) noexcept nogil:
    if keys.prefixes == NULL or not has_more_words(entry, keys):
        return entry.key
    return keys.prefixes[entry.instance.appearance * keys.stride + 1 + keys.word]


cdef inline bint has_more_words(const Entry* entry, Keys keys) noexcept nogil:
    return keys.prefixes != NULL and keys.prefixes[entry.instance.appearance * keys.stride] > <uint64_t>keys.word


cdef inline bint precedes(const Entry* a, const Entry* b, Keys keys) noexcept nogil:
    if keys.prefixes == NULL:
        return a.key < b.key
    while word_of(a, keys) == word_of(b, keys) and has_more_words(a, keys):
        keys.word += 1
    return word_of(a, keys) < word_of(b, keys)


cdef Py_ssize_t place_among(const Entry* entry, const Entry* entries, Py_ssize_t count, Keys keys) noexcept nogil:
    """Return where an entry belongs among sorted ones. The nearer to their end that is, the sooner it is found."""
    cdef Py_ssize_t low = count, high = count, step = 1, middle
    while low and precedes(entry, &entries[low - 1], keys):
        high = low - 1
        low = max(low - step, 0)
        step *= 2
    while low < high:
        middle = (low + high) // 2
        if precedes(entry, &entries[middle], keys):
            high = middle
        else:
            low = middle + 1
    return low


cdef inline void insertion_sort(Entry* entries, Py_ssize_t count, Keys keys) noexcept nogil:
    cdef Py_ssize_t place, hole
    cdef Entry entry
    for place in range(1, count):
        if precedes(&entries[place], &entries[place - 1], keys):
            entry = entries[place]
            hole = place
            while hole and precedes(&entry, &entries[hole - 1], keys):
                entries[hole] = entries[hole - 1]
                hole -= 1
            entries[hole] = entry


cdef inline Survey survey(const Entry* entries, Py_ssize_t count, Py_ssize_t step, Keys keys) noexcept nogil:
    """Look at `count` entries that are `step` apart."""
    cdef Survey found = Survey(UINT64_MAX, 0, True, False)
    cdef uint64_t word, last = 0
    cdef Py_ssize_t place
    for place in range(count):
        word = word_of(&entries[place * step], keys)
        found.low = min(found.low, word)
        found.high = max(found.high, word)
        found.ascends &= word >= last
        found.has_more_words |= has_more_words(&entries[place * step], keys)
        last = word
    return found


cdef inline int shift_for(Survey found, Py_ssize_t buckets) noexcept nogil:
    cdef int shift = 0
    while (found.high - found.low) >> shift >= <uint64_t>buckets:
        shift += 1
    return shift


cdef inline uint64_t bucket_of(const Entry* entry, Keys keys, Survey span, int shift) noexcept nogil:
    """Words outside the span, which may come from a sample, go in the first bucket or the last."""
    return (min(max(word_of(entry, keys), span.low), span.high) - span.low) >> shift


cdef inline void tally(
    const Entry* entries, Py_ssize_t count, Keys keys, Survey span, int shift, uint32_t* sizes
) noexcept nogil:
    cdef Py_ssize_t place
    for place in range(count):
        sizes[bucket_of(&entries[place], keys, span, shift)] += 1


cdef inline void scatter(
    const Entry* entries, Py_ssize_t count, Keys keys, Survey span, int shift, uint32_t* starts, Entry* to
) noexcept nogil:
    """Put entries into their buckets. Each bucket's start moves on to its end."""
    cdef uint32_t destinations[BLOCK]
    cdef uint32_t* start
    cdef Py_ssize_t place, size
    while count:
        size = min(count, <Py_ssize_t>BLOCK)
        for place in range(size):
            start = &starts[bucket_of(&entries[place], keys, span, shift)]
            destinations[place] = start[0]
            start[0] += 1
            prefetch_for_writing(to + destinations[place] + 3)
        for place in range(size):
            to[destinations[place]] = entries[place]
        entries += size
        count -= size


cdef void sort(Entry* entries, Entry* spare, Py_ssize_t count, Keys keys) noexcept nogil:
    """Sort in place. To keep the stack low, it loops for a bucket with most entries, and recurses for the rest."""
    cdef uint32_t edges[MOST_BUCKETS]
    cdef Py_ssize_t bucket, buckets, start, size, done, most_start, most_size
    cdef Survey found
    cdef int shift
    while count > FEW:
        found = survey(entries, count, 1, keys)
        if not found.has_more_words:
            keys.prefixes = NULL
            if found.ascends:
                return
        elif found.low == found.high:
            keys.word += 1
            continue
        shift = shift_for(found, min(4 * count, <Py_ssize_t>MOST_BUCKETS))
        buckets = <Py_ssize_t>((found.high - found.low) >> shift) + 1
        memset(edges, 0, buckets * sizeof(uint32_t))
        tally(entries, count, keys, found, shift, edges)
        start = most_size = 0
        for bucket in range(buckets):
            size = edges[bucket]
            edges[bucket] = <uint32_t>start
            start += size
            most_size = max(most_size, size)
        scatter(entries, count, keys, found, shift, edges, spare)
        memcpy(entries, spare, count * sizeof(Entry))
        if most_size <= FEW:
            break
        start = done = most_start = most_size = 0
        for bucket in range(buckets):
            size = edges[bucket] - start
            if size > FEW:
                insertion_sort(entries + done, start - done, keys)
                done = start + size
                if 2 * size > count:
                    most_start = start
                    most_size = size
                else:
                    sort(entries + start, spare, size, keys)
            start += size
        insertion_sort(entries + done, count - done, keys)
        entries += most_start
        count = most_size
    insertion_sort(entries, count, keys)


@cython.final
@cython.internal
cdef class Half:
    """One core's share of each step of a pass."""

    cdef Entry* entries
    cdef Py_ssize_t count
    cdef Entry* to
    cdef Keys keys
    cdef Survey found
    cdef int shift
    cdef uint32_t edges[SHARED_BUCKETS]
    cdef const uint32_t* ends  # of the buckets that it sorts
    cdef Py_ssize_t first_bucket, stop_bucket, largest

    def survey(self):
        with nogil:
            self.found = survey(self.entries, self.count, 1, self.keys)

    def tally(self):
        with nogil:
            tally(self.entries, self.count, self.keys, self.found, self.shift, self.edges)

    def scatter(self):
        with nogil:
            scatter(self.entries, self.count, self.keys, self.found, self.shift, self.edges, self.to)

    def sort_buckets(self):
        cdef Py_ssize_t bucket, size, start = self.ends[self.first_bucket - 1] if self.first_bucket else 0
        cdef Entry* spare = self.entries + start  # the same for each bucket, so that it stays in the cache
        with nogil:
            for bucket in range(self.first_bucket, self.stop_bucket):
                size = self.ends[bucket] - start
                if size <= self.largest:
                    sort(self.to + start, spare, size, self.keys)
                start += size


cdef Entry* sort_entries(Entry* entries, Entry* spare, Py_ssize_t count, Keys keys) except NULL:
    """Sort with the help of as much spare room, and return which of the two holds the result."""
    return sort_shared(entries, spare, count, keys, 3)


cdef Entry* sort_shared(Entry* entries, Entry* spare, Py_ssize_t count, Keys keys, int passes) except NULL:
    if count < SHARED_FROM or not passes:
        sort(entries, spare, count, keys)
        return entries
    cdef Half first = Half(), second = Half()
    cdef Survey found = survey(entries, SAMPLES, count // SAMPLES, keys)
    first.entries = entries
    first.count = count // 2
    second.entries = entries + first.count
    second.count = count - first.count
    first.to = second.to = spare
    first.keys = second.keys = keys
    # A sample that is out of order gives the span well enough, and saves reading all the entries once.
    while found.ascends:
        first.keys = second.keys = keys
        run_both(first.survey, second.survey)
        found.low = min(first.found.low, second.found.low)
        found.high = max(first.found.high, second.found.high)
        if not (first.found.has_more_words or second.found.has_more_words):
            keys.prefixes = first.keys.prefixes = second.keys.prefixes = NULL
            if first.found.ascends and second.found.ascends and first.found.high <= second.found.low:
                return entries
        if found.low != found.high:
            break
        keys.word += 1

    first.found = second.found = found
    first.shift = second.shift = shift_for(found, min(count >> 9, <Py_ssize_t>SHARED_BUCKETS))
    run_both(first.tally, second.tally)
    cdef Py_ssize_t bucket, size, start = 0
    for bucket in range(SHARED_BUCKETS):
        size = first.edges[bucket] + second.edges[bucket]
        second.edges[bucket] = <uint32_t>start + first.edges[bucket]
        first.edges[bucket] = <uint32_t>start
        start += size
        if 2 * start <= count:
            first.stop_bucket = second.first_bucket = bucket + 1
    run_both(first.scatter, second.scatter)

    second.entries = entries
    second.stop_bucket = SHARED_BUCKETS
    first.ends = second.ends = second.edges
    first.largest = second.largest = count // 3
    run_both(first.sort_buckets, second.sort_buckets)
    # A bucket that would keep one core busy alone, such as a crowd beside a HUD, gets a shared pass of its own.
    start = 0
    for bucket in range(SHARED_BUCKETS):
        size = second.edges[bucket] - start
        if size > first.largest and sort_shared(spare + start, entries, size, keys, passes - 1) == entries:
            memcpy(spare + start, entries, size * sizeof(Entry))
        start += size
    return spare
