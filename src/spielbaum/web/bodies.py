"""What the API's requests hold, and its refusals."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from spielbaum.core.protocol import MOST_SIDES
from spielbaum.formats.record import LONGEST_POSITION
from spielbaum.web import limits


class Refusal(BaseModel):
    error: str


Short = Annotated[str, Field(max_length=200)]
Moves = Annotated[str, Field(max_length=20 * limits.MOST_MOVES)]
AtNode = Annotated[int | None, Field(description="By default the cursor")]
Seats = Annotated[
    list[Short],
    Field(
        min_length=1,
        max_length=MOST_SIDES,
        description="`human`, `level1` to `level5`, or a player",
    ),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Setup(Body):
    game: Short
    options: dict[Short, Annotated[str, Field(max_length=2 * limits.LARGEST_PATTERN**2)]] = {}
    position: Annotated[str, Field(max_length=LONGEST_POSITION)] | None = None
    moves: Moves = ""
    notation: Short | None = None

    @property
    def texts(self) -> tuple[str | None, str, str | None]:
        return self.position, self.moves, self.notation


class NewGame(Setup):
    seats: Seats | None = Field(None, description="One for each side. By default all are `human`.")


class Change(Body):
    revision: int = Field(description="The game's, as last seen. A stale one is refused with 409.")


class NewMove(Change):
    move: Moves
    node: AtNode = None
    notation: Short | None = None
    variation: bool = Field(False, description="Leave the game as it is, even at the cursor")


class Attempt(Body):
    move: Short


class NewCursor(Change):
    node: int


class NewSeats(Change):
    seats: Seats


class Promotion(Change):
    to_main: bool = False


class Comment(Body):
    text: Annotated[str, Field(max_length=limits.COMMENTS)]


class Details(Body):
    name: Annotated[str, Field(max_length=limits.NAME)] | None = None
    paused: bool | None = None


class Look(Body):
    revision: int | None = Field(None, description="If given, a stale one is refused with 409.")
    node: AtNode = None


class Inquiry(Look):
    player: Short = "best"


class NewSearch(Body):
    start: Setup | Short = Field(description="A game, or the id of a saved one to go on from")
    node: AtNode = None
    method: Short = "best"
    time: Short = Field("30s", description="Such as `5m`, or a number of seconds")
    threads: int | None = Field(None, description="By default one for each core but one")
