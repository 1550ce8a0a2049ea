"""A company's guidance, and the adjusted results that it is judged on, from an earnings release.

A number is read only where its measure, its period and its scale are all plain. Whatever is not is passed over.
"""
