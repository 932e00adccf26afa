"""The store: ids, tables, queries, events and the tree."""
