"""0/1 knapsack: pack the most valuable load that stays within the weight limit."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Item:
    name: str
    weight: float  # kg
    value: int


ITEMS = [
    Item("map", 0.25, 150),
    Item("compass", 0.5, 35),
    Item("water", 4.0, 200),
    Item("sandwich", 1.25, 160),
    Item("tent", 5.5, 240),
    Item("stove", 2.25, 70),
    Item("banana", 0.75, 60),
    Item("cheese", 0.5, 30),
    Item("camera", 1.5, 45),
    Item("raincoat", 1.0, 75),
    Item("blanket", 2.75, 110),
    Item("torch", 0.75, 50),
    Item("book", 1.0, 10),
    Item("rope", 2.0, 55),
]


@dataclass
class Bag:
    packed: list[Item] = field(default_factory=list)

    @property
    def weight(self) -> float:
        return sum(item.weight for item in self.packed)


@dataclass
class Knapsack:
    capacity: float = 12.0

    def __post_init__(self):
        self.catalogue = {item.name: item for item in ITEMS}

    def start(self) -> Bag:
        return Bag()

    def moves(self, bag: Bag) -> list[str]:
        room = self.capacity - bag.weight
        return [
            name
            for name, item in self.catalogue.items()
            if item not in bag.packed and item.weight <= room
        ]

    def play(self, bag: Bag, name: str) -> None:
        bag.packed.append(self.catalogue[name])

    def score(self, bag: Bag) -> int:
        return sum(item.value for item in bag.packed)
