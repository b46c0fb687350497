"""Small games in the plain form, as text, since a file defines one game."""

NIM = '''
class Nim:
    """Take one to three stones. Who takes the last one wins."""

    def __init__(self, stones=9):
        self.stones = stones

    def start(self):
        return self.stones, 0

    def to_move(self, state):
        return state[1]

    def moves(self, state):
        return list(range(1, min(3, state[0]) + 1))

    def play(self, state, move):
        return state[0] - move, 1 - state[1]

    def result(self, state):
        return 1 if state[1] else -1
'''

# It never ends, its texts are markup, and `print` keeps it from being compiled.
RING = '''
class Ring:
    """<script>about</script>"""

    sides = "<script>one</script>", '"><script>two'
    playout_length = 2

    def start(self):
        return 0, 0

    def to_move(self, state):
        return state[1]

    def moves(self, state):
        return ["<script>", "</svg><script>"]

    def play(self, state, move):
        print(end="")
        return (state[0] + len(move)) % 3, 1 - state[1]

    def result(self, state):
        return 0

    def picture(self, state):
        return [["<script>", state[0]]]

    def click(self, state, move):
        return 0, len(move) % 7
'''
