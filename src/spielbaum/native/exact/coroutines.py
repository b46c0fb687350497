"""Generators that call themselves, and so cannot be compiled into the loop that runs over them.

Such a generator is a function that is called again for each item. Between the calls, an object on
the heap holds its variables and the point at which it goes on.
"""

from collections.abc import Sequence

from spielbaum.native.exact import objects
from spielbaum.native.exact.assembly import Block
from spielbaum.native.exact.builder import Label
from spielbaum.native.exact.library import functions
from spielbaum.native.exact.library.functions import FINISHED, Coroutine
from spielbaum.native.exact.loops import Loops
from spielbaum.native.exact.scopes import Definition
from spielbaum.native.exact.types import NEVER
from spielbaum.native.exact.values import NONE, Value, has_no_value, static, struct_of, word


class Coroutines(Loops):
    def as_coroutine(self, definition: Definition, values: Sequence[Value]) -> Value:
        if has_no_value(*values):
            return self.give_up()
        coroutine = objects.new_object(self, self.program.object_type(definition, Coroutine))
        objects.write_field(self, coroutine, "point", word(0))
        objects.write_field(self, coroutine, "arguments", struct_of(tuple, values))
        return self.call(functions.items_of_coroutine, static(definition), coroutine)

    def run_coroutine(self, coroutine: Value) -> Value:
        """Compile the frame's generator as a function that runs until the next `yield`."""
        point = objects.read_field(self, coroutine, "point")
        entry = self.block
        points: list[Block] = [self.new_block()]
        end = Label()

        def pause(item: Value) -> None:
            saved = {key: each for key, each in self.variables.items() if _is_worked_out(each)}
            constants = {key: each for key, each in self.variables.items() if key not in saved}
            fields = {key: f"{key} {each.type.key}" for key, each in saved.items()}
            for key, value in saved.items():
                objects.write_field(self, coroutine, fields[key], value)
            if item.type is not NEVER:
                objects.write_field(self, coroutine, "item", item)
            self._leave_at(coroutine, len(points), end)
            points.append(self.new_block())
            self.resume(points[-1], constants)
            for key, name in fields.items():
                self.variables[key] = objects.read_field(self, coroutine, name)

        self.frame.consumer = pause
        self.block = points[0]
        self.run_function(objects.read_field(self, coroutine, "arguments").items)
        if self.is_reachable:
            self._leave_at(coroutine, FINISHED, end)
        # A loop that was compiled again has dropped some blocks, or replaced them by namesakes.
        names = {block.name for block in self.blocks}
        cases = (
            f"i64 {at}, label %{each.name}" for at, each in enumerate(points) if each.name in names
        )
        entry.end = f"switch i64 {point.part}, label %{points[0].name} [{' '.join(cases)}]"
        return self.arrive(end)

    def _leave_at(self, coroutine: Value, point: int, end: Label) -> None:
        objects.write_field(self, coroutine, "point", word(point))
        self.variables = {}
        self.jump(end, NONE)


def _is_worked_out(value: Value) -> bool:
    return any(part.startswith("%") for part in value.parts)
