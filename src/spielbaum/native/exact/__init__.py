"""The compiler for users' code, whose machine code means exactly what CPython makes of it.

It knows a list of operations, each on certain types. Anything else is an obstacle, and keeps the
code in plain Python. Where an operation is exact only for some values, a guard ends the machine
code with a fault for the others, and plain Python takes over.
"""
