"""Lower a game in the plain form to the fast form, which is the only one that searches know.

A few random games show what its states and moves look like. A state is then packed into bytes and a
move into a number, and each of the game's methods is called between an unpacking and a packing.
"""
