BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}


class Roshambo:
    """Both choose at once. A win with rock pays double, so paper is right half of the time."""

    def start(self):
        return []

    def to_move(self, thrown):
        return len(thrown) % 2

    def moves(self, thrown):
        return list(BEATS) if len(thrown) < 2 else []

    def play(self, thrown, move):
        thrown.append(move)

    def view(self, thrown, side):
        return "Choose."

    def payoffs(self, thrown):
        first, second = thrown
        lead = (BEATS[first] == second) - (BEATS[second] == first)
        stake = 2 if "rock" in thrown and "scissors" in thrown else 1
        return lead * stake, -lead * stake
