from dataclasses import dataclass

import spielbaum as sb


@dataclass
class Deal:
    hands: list
    played: list
    won: list
    turn: int = 0


class Tricks:
    """Three sides play tricks from hidden hands, and must follow suit. Each trick is a point."""

    sides = "North", "East", "West"

    def __init__(self, hand=4):
        self.hand = hand

    def start(self):
        return Deal([set(), set(), set()], [], [0, 0, 0])

    def dealt(self, deal):
        return sum(map(len, deal.hands)) + len(deal.played)

    def to_move(self, deal):
        return sb.CHANCE if self.dealt(deal) < 3 * self.hand else deal.turn

    def moves(self, deal):
        if self.to_move(deal) == sb.CHANCE:
            cards = range(4 * self.hand)
            return [card for card in cards if not any(card in hand for hand in deal.hands)]
        hand = sorted(deal.hands[deal.turn])
        lying = len(deal.played) % 3
        return [card for card in hand if lying and card % 2 == deal.played[-lying] % 2] or hand

    def play(self, deal, card):
        if self.to_move(deal) == sb.CHANCE:
            deal.hands[self.dealt(deal) % 3].add(card)
            return
        deal.hands[deal.turn].remove(card)
        deal.played.append(card)
        deal.turn = (deal.turn + 1) % 3
        if len(deal.played) % 3 == 0:
            trick = deal.played[-3:]
            best = max(each for each in trick if each % 2 == trick[0] % 2)
            deal.turn = (deal.turn + trick.index(best)) % 3
            deal.won[deal.turn] += 1

    def view(self, deal, side):
        return sorted(deal.hands[side]), deal.played

    def payoffs(self, deal):
        return deal.won
