"""What compiled code runs in the place of Python's containers and functions, and of NumPy's.

This is Python that the compiler compiles like a user's, once for each combination of types. So
`isinstance` is decided while compiling, and a call gets no union among its arguments. Its integers
are checked but never widened: arithmetic on a user's numbers goes through `operator`, which is.
"""
