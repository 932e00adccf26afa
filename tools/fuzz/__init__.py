"""Makes seeded random calls over the headless public API, to show that none of them crashes or hangs.

    PYTHONPATH=tools python -m fuzz --calls 20000
    PYTHONPATH=tools python -m fuzz --seed 7     # one seed, printing each call before it is made

`make sanitize` runs it on a build that notices bad indices and bad pointers.
"""
