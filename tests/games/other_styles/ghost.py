"""Ghost: add a letter in turn. Whoever completes a word loses."""

import string

WORDS = """ghost ghoul giant girl game gamer garden gargoyle goat goal gold golf
haunt hard harm harp hero help helm""".split()


class Ghost:
    def start(self):
        return ""

    def moves(self, fragment):
        if fragment in WORDS:
            return set()
        return {c for c in string.ascii_lowercase if any(w.startswith(fragment + c) for w in WORDS)}

    def play(self, fragment, letter):
        return fragment + letter

    def to_move(self, fragment):
        return len(fragment) % 2

    def result(self, fragment):
        return (-1) ** len(fragment)
