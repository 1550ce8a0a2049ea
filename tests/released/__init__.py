"""A database as each release wrote it, which every later one must open whole.

python -m tests.released    writes this release's, from the made-up world
"""
