"""The kernel that plays 64 games at once, one in each lane of a vector.

One game is a chain of lookups that each wait for the last, which leaves a processor idle. Here a
*pass* rolls a dozen or two outcomes for every lane, and plays them. Then each lane whose game is
over writes its result, and takes the next game. A *go* is one player's turn.

The kernel is written anew for each `Shape`, so a game pays nothing for the rules that it lacks.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import reduce

from ..dice import PHILOX_MULTIPLIERS, PHILOX_ROUNDS, SPARE_AT
from .packing import NO_CLASS, Field, Layout, Shape, displaced_column
from .vectors import Array, Program, Value, Variables

LANES = 64

_PHILOX_LANES = 16  # Fewer would wait on each multiplication, and more not fit in the registers.
_DIGIT_LANES = 32  # The words made into digits at once. The rolls do not depend on it.
_LOW = 2**32 - 1
_TRUE = -1  # Every bit is set, so ``number & live`` is the number in a live lane, and else 0.
_MOST_GOES = 255  # More than a pass has, and few enough for the narrowest lane.


def _any(conditions: Iterable[Value]) -> Value:
    return reduce(operator.or_, conditions)


def _either(condition: Value, chosen: Variables, other: Variables) -> Variables:
    return {name: condition.where(chosen[name], other[name]) for name in other}


def _product(value: Value, factor: int) -> tuple[Value, Value]:
    """The high and low halves of the product of two 32-bit numbers, in lanes as wide as `value`'s.

    In lanes of 64 bits, only the low 32 count. The others are ignored here, and may hold anything.
    """
    value &= _LOW
    return ((value.to(64) * factor) >> 32).to(value.bits), value * factor


def _joined(high: Value, low: Value) -> Value:
    """The 64-bit word that has these halves."""
    return (high.to(64) << 32) | (low & _LOW)


def _square(piece: Variables) -> Value:
    return piece.get("square", piece["code"])


class KernelWriter:
    """Writes the kernel for one shape of game.

    The kernel fills the columns of `Results` with ``games`` games, numbered from ``first``. It
    returns 0, or 1 if ``halt[0]`` was set or a game made about ``most_moves``. Those are its
    arguments for one call. The others, which describe the game, are listed in `packing.pack`.
    """

    def __init__(self, shape: Shape) -> None:
        self.shape, self.program, self.layouts = shape, Program(), dict(shape.tables)
        self.zero = self.program.constant(0, shape.lane_bits, LANES)
        self.rolls_per_block = 2 * shape.rolls_per_word  # Philox gives a block of two words.
        # For each lane: its game's row in the results, and the blocks of dice dealt to it so far.
        self.game, self.blocks = self.program.scratch(32, LANES), self.program.scratch(32, LANES)
        # `to_win` counts the goes until the first player finishes, which tell who that was.
        counted = [*shape.counts, "to_win"] if shape.plays_on else shape.counts
        self.totals = {name: self.program.scratch(32, LANES) for name in counted}
        # `live` is `_TRUE` while a lane's game goes on. `to_finish` players must yet finish.
        self.status = {"live": self.zero, "to_finish": self.zero}
        # The mover comes first, then the others in the order in which they follow.
        self.pieces = [dict.fromkeys(shape.traits, self.zero) for _ in range(shape.players)]

    def compiled(self) -> Callable[..., int]:
        """The kernel, in machine code."""
        program, status = self.program, self.status
        run = {name: program.constant(0, 32) for name in ("begun", "written")}
        run["gave_up"] = program.constant(0, 1)
        # Reading `self.game` back would make LLVM write it by a masked store, which is slow on AMD.
        run["game"] = program.constant(0, 32, LANES)

        def has_work() -> Value:
            return (run["written"] < program.number("games")) & ~run["gave_up"]

        with program.loop(has_work, run, status, *self.pieces):
            free = status["live"] == 0
            busy = self._begin_games(free, run)
            self._play_pass(self._roll(), free)
            self._write_results(busy & (status["live"] == 0), run)
            most_blocks = (program.number("most_moves") - 1) // self.rolls_per_block + 1
            too_long = (status["live"] != 0) & (self.blocks.vector(0, LANES) >= most_blocks)
            run["gave_up"] = (program.array("halt", 32).latest() != 0) | (too_long.as_bits() != 0)
        return program.compiled(run["gave_up"])

    def _begin_games(self, free: Value, run: Variables) -> Value:
        """Begin the next games in the `free` lanes. Return the lanes that have a game."""
        program, status, starts = self.program, self.status, self.program.array("starts", 64)
        next_games = free.running_count().to(32) + (run["begun"] - 1)
        run["game"] = free.where(next_games, run["game"])
        self.game.set_vector(0, run["game"])
        dealt = free.where(0, self.blocks.vector(0, LANES))
        self.blocks.set_vector(0, dealt + self.shape.blocks_per_pass)
        for seat, piece in enumerate(self.pieces):
            for at, name in enumerate(piece):
                piece[name] = free.where(starts[seat * len(piece) + at], piece[name])
        busy = run["game"] < program.number("games")
        status["to_finish"] = free.where(program.number("until"), status["to_finish"])
        status["live"] = busy.where(_TRUE, self.zero)
        run["begun"] += (free & busy).count()
        return busy

    def _write_results(self, over: Value, run: Variables) -> None:
        """Write the row of each game that is over."""
        program, players = self.program, self.shape.players
        run["written"] += over.count()
        unfinished = program.stored(self.status["to_finish"])
        with program.each_lane(over) as lane:
            totals = {name: array[lane] for name, array in self.totals.items()}
            game, to_finish = self.game[lane], unfinished[lane]
            row = {name: totals[name] for name in self.shape.counts if name != "goes"}
            row["turns"] = (totals["goes"] - 1) // players + 1
            if players > 1:
                winning_go = totals["to_win" if self.shape.plays_on else "goes"]
                winner = (winning_go - 1) % players + 1
                row["winner"] = (to_finish == program.number("until")).where(0, winner)
            for name, value in row.items():
                program.array(name, 32)[game] = value
            program.array("finished", 8)[game] = to_finish == 0

    def _roll(self) -> Array:
        """The outcomes of one pass, as `dice.outcomes` gives them: a row of lanes for each move."""
        program, shape = self.program, self.shape
        count = 2 * shape.blocks_per_pass * LANES
        words = program.scratch(64, count)
        with (
            program.each(range(shape.blocks_per_pass)) as later,
            program.each(range(0, LANES, _PHILOX_LANES)) as lane,
        ):
            game, block = (each.vector(lane, _PHILOX_LANES) for each in (self.game, self.blocks))
            at = later * 2 * LANES + lane
            block = block - shape.blocks_per_pass + later  # `blocks` counts this pass's too.
            first_word, second_word = self._philox(game, block)
            words.set_vector(at, first_word)
            words.set_vector(at + LANES, second_word)
        if shape.is_loaded:
            with program.each(range(count)) as at:
                words[at] = self._loaded(words[at])
        outcomes = program.scratch(shape.lane_bits, count * shape.rolls_per_word)
        with (
            program.each(range(0, count, LANES)) as row,
            program.each(range(0, LANES, _DIGIT_LANES)) as lane,
        ):
            for roll, outcome in enumerate(self._digits(words.vector(row + lane, _DIGIT_LANES))):
                outcomes.set_vector(row * shape.rolls_per_word + lane + roll * LANES, outcome)
        return outcomes

    def _philox(self, game: Value, block: Value) -> tuple[Value, Value]:
        """`dice.philox`: the two random words in this block of each game."""
        key, number = self.program.array("key", 64), game.to(64) + self.program.number("first")
        c0, c1 = self._factor(number), self._factor(number >> 32)
        c2, c3 = self._factor(block), key[SPARE_AT]
        m0, m1 = map(int, PHILOX_MULTIPLIERS)
        for step in range(PHILOX_ROUNDS):
            (high0, low0), (high1, low1) = _product(c0, m0), _product(c2, m1)
            c0, c1 = high1 ^ c1 ^ key[2 * step], low1
            c2, c3 = high0 ^ c3 ^ key[2 * step + 1], low0
        return _joined(c0, c1), _joined(c2, c3)

    def _factor(self, value: Value) -> Value:
        """The low 32 bits of `value`, in the lanes in which `_product` is quickest."""
        return value.to(self.shape.instructions.factor_bits)

    def _loaded(self, word: Value) -> Value:
        """The fraction that a word picks from the alias table."""
        alias, shift = self.program.array("alias", 64), self.shape.alias_shift
        row = (word >> shift) * 3  # It holds a threshold, then the fractions below and above it.
        is_above = (word & (2**shift - 1)) >= alias[row]
        return alias[is_above.where(row + 2, row + 1)]

    def _digits(self, word: Value) -> Iterator[Value]:
        """The leading digits of each fraction, in base `faces`.

        They come in groups, each from a short fraction that begins with the same digits as the
        word: its top bits, or one more if the rest of the word carries into those digits. Were the
        word 0.3339 and the short fraction 0.333, then times 3 they would give the digits 1 and 0,
        so 0.334 is used.
        """
        faces, rolls = self.shape.faces, self.shape.rolls_per_word
        bits = 16 if faces < 2**15 else 32  # A short fraction must be finer than one digit.

        def leading(fraction: Value, count: int) -> Iterator[Value]:
            for _ in range(count):
                yield ((fraction.to(2 * bits) * faces) >> bits).to(bits)
                fraction *= faces

        if self.shape.is_loaded:
            # A tuple from the alias table fits one group, and lies too far from an edge to carry.
            yield from leading(word.top(bits), rolls)
            return
        together = max(k for k in range(1, rolls + 1) if rolls % k == 0 and faces**k < 2**bits)
        high, low = self._factor(word >> 32), self._factor(word)
        top, scale = word.top(bits), faces**together
        for _ in range(rolls // together):
            carry, low = _product(low, scale)  # Drop this group's digits from the word.
            high = (high & _LOW) * scale + carry
            next_top = high.top(bits, of_the_low=32)
            without_carry = top * scale  # It wraps, which drops this group's digits too.
            # The rest of the word adds less than 2**bits to that, so a smaller sum has wrapped.
            has_carried = next_top < without_carry
            yield from leading(top + has_carried, together)
            top = next_top

    def _play_pass(self, outcomes: Array, fresh: Value) -> None:
        """Make a move for each row of `outcomes`, and add to the totals. `fresh` games have none.

        A lane goes on moving after its game is over, but those moves count for nothing.
        """
        program, status = self.program, self.status
        so_far = fresh.where(0, self.totals["goes"].vector(0, LANES))
        goes_left = so_far.full_like(program.number("last_go")) - so_far
        goes_left = goes_left.minimum(_MOST_GOES).to(self.shape.lane_bits)
        goal, until = (self.zero.full_like(program.number(name)) for name in ("goal", "until"))
        counts = dict.fromkeys(self.totals, self.zero)
        rows = range(0, self.shape.blocks_per_pass * self.rolls_per_block * LANES, LANES)
        with program.each(rows, counts, status, *self.pieces) as row:
            before, move = self.pieces[0]["code"], self._move(outcomes.vector(row, LANES))
            finishes = move["code"] == goal
            if self.shape.plays_on:
                move["to_win"] = (status["to_finish"] == until).where(move["goes"], self.zero)
                finishes &= before != goal
            for name in counts:
                counts[name] += move[name] & status["live"]
            status["to_finish"] -= finishes.where(1, self.zero) & status["live"]
            finished = status["to_finish"] == 0 if self.shape.plays_on else finishes
            status["live"] = (finished | (counts["goes"] == goes_left)).where(0, status["live"])

            ends_turn = move["goes"] != 0
            self._line_up({name: move[name] for name in self.shape.traits}, ends_turn)
            if "may_stop" in move:
                self._stop_at_dead_ends(ends_turn)
        for name, total in self.totals.items():
            total.set_vector(0, fresh.where(0, total.vector(0, LANES)) + counts[name])

    def _line_up(self, mover: Variables, ends_turn: Value) -> None:
        """Put the mover back among the pieces: first, or where it `ends_turn`, last."""
        as_before, moved_up = [mover, *self.pieces[1:]], [*self.pieces[1:], mover]
        line = [_either(ends_turn, *pair) for pair in zip(moved_up, as_before, strict=True)]
        for piece, next_in_line in zip(self.pieces, line, strict=True):
            piece.update(next_in_line)

    def _move(self, outcome: Value) -> Variables:
        """`Game.advance`: displace others, and return the move's counts and the mover's traits."""
        mover, *others = self.pieces
        row = self._row(mover, others)
        move = self._look_up("moves", row, outcome)
        if "meets" not in move:
            return move
        arrives = (move["meets"] != 0) & (_square(move) != _square(mover))
        met = [arrives & (_square(other) == _square(move)) for other in others]
        sent = move  # Those that it meets go where the move says, or swap with it.
        if "left" in self.layouts:
            left = self._look_up("left", row)
            sent = _either(move["swaps"] != 0, left, {name: move[name] for name in left})
        undoes = move["undoes"] != 0
        if "undone" in self.layouts:
            undone = self._look_up("undone", row, outcome)
            move = _either(_any(met) & undoes, {**move, **undone}, move)
        for other, is_met in zip(others, met, strict=True):
            has_shields = other.get("shields", self.zero)
            for shields in range(self.shape.shield_levels):
                displaced = is_met & ~undoes & (has_shields == shields)
                traits = {name: sent[displaced_column(name, shields)] for name in other}
                other.update(_either(displaced, traits, other))
        return move

    def _row(self, piece: Variables, others: list[Variables]) -> Value:
        """The code of the row by which a piece moves."""
        if "company" not in self.layouts:
            return piece["code"]
        has_company = _any(_square(other) == _square(piece) for other in others)
        return has_company.where(self._look_up("company", piece["code"])["code"], piece["code"])

    def _stop_at_dead_ends(self, ends_turn: Value) -> None:
        """`DeadEnds.are_stuck`, asked only if, in some lane, every piece may be stuck."""
        pieces, status = self.pieces, self.status
        suspect = ends_turn & (status["live"] != 0) & ~_any(p["may_stop"] == 0 for p in pieces)
        with self.program.when(suspect.as_bits() != 0, status):
            labels = [self._look_up("labels", piece["code"]) for piece in pieces]
            may_finish, may_move = [], []
            for seat, (piece, label) in enumerate(zip(pieces, labels, strict=True)):
                may_finish.append(label["may_finish"] != 0)
                for other in labels[:seat]:
                    in_a_class = label["class"] != NO_CLASS
                    may_finish.append(in_a_class & (label["class"] == other["class"]))
                exits = self._look_up("exits", self._row(piece, pieces[:seat] + pieces[seat + 1 :]))
                ways = [way for name, way in exits.items() if name != "open"]
                may_move.append(exits["open"] != 0)
                for way in ways:  # An unused exit is the piece's own square, so it is always taken.
                    is_taken = _any(_square(each) == way for each in pieces)
                    may_move.append(~is_taken)
            stuck = suspect & ~(_any(may_finish) & _any(may_move))
            status["live"] = stuck.where(0, status["live"])

    def _look_up(self, table: str, row: Value, outcome: Value | None = None) -> Variables:
        """Each column of a table, in every lane's own row."""
        layout = self.layouts[table]
        per_other, per_row, per_outcome = layout.strides
        bits = max(self.shape.lane_bits, layout.index_bits)
        index = row.to(bits) * per_row
        if per_other:  # Only in a game of two.
            index += self.pieces[1]["code"].to(bits) * per_other
        if outcome is not None:
            index += outcome.to(bits) * per_outcome
        words = self._words(table, layout, index) if layout.words else []

        columns: Variables = {}
        for name, source in layout.columns:
            if isinstance(source, Field):
                columns[name] = (words[source.word] >> source.shift) & source.mask
            else:
                columns[name] = row if source == "own code" else self.zero.full_like(source)
        return columns

    def _words(self, table: str, layout: Layout, index: Value) -> list[Value]:
        """The words of each lane's entry in a table."""
        if entries := layout.shuffled_entries:
            array, kind = self.program.array(table, 8), self.shape.instructions
            return [array.shuffle(at * entries, entries, index, kind) for at in range(layout.words)]
        words, lane_bits = [], self.shape.lane_bits
        together = min(layout.words, 64 // lane_bits)  # So many words come with one load.
        places = self.program.stored(index * (layout.words // together))
        for first in range(0, layout.words, together):
            array = self.program.array(table, together * lane_bits, first * lane_bits // 8)
            found = array.gather(places, LANES)
            words += [found.part(lane_bits, each) for each in range(together)]
        return words
