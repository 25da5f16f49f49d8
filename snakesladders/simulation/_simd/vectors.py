"""Writing machine code for vectors in the notation of Python.

Arithmetic on a `Value` computes nothing: it adds an instruction to a `Program`, which LLVM then
compiles. So a Python ``if`` or ``for`` is settled while the program is written, and costs nothing
when it runs. The program's own branches and loops are the ``with`` blocks `when`, `loop`, `each`
and `each_lane`. They take the dicts of those values that the block replaces.
"""

import ctypes
import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partialmethod
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir  # type: ignore[import-untyped]

Variables = dict[str, "Value"]

_ALIGNMENT = 64  # Bytes. No vector should straddle two cache lines.


class InstructionSet(NamedTuple):
    """What a kind of processor can do. A *shuffle* looks up a byte for each lane of a register."""

    shuffle_lanes: int
    shuffle_entries: int
    """The bytes among which one shuffle looks, or 0 if there is no such instruction."""
    factor_bits: int
    """The width of the lanes in which it best multiplies 32-bit numbers into 64-bit products."""


AVX512 = InstructionSet(shuffle_lanes=64, shuffle_entries=128, factor_bits=64)
AVX2 = InstructionSet(shuffle_lanes=32, shuffle_entries=16, factor_bits=64)
NEON = InstructionSet(shuffle_lanes=16, shuffle_entries=64, factor_bits=32)
NO_SHUFFLES = InstructionSet(shuffle_lanes=0, shuffle_entries=0, factor_bits=64)


def _processor() -> tuple[str, str]:
    """The name and features of the processor that runs this, or of the one in numba's settings.

    As in numba, naming a processor keeps the features of this one, unless the name is "generic".
    """
    name, features = os.environ.get("NUMBA_CPU_NAME", binding.get_host_cpu_name()), ""
    if os.environ.get("NUMBA_CPU_NAME", "").lower() != "generic":
        with suppress(RuntimeError):  # On some systems LLVM can name the processor, and no more.
            features = binding.get_host_cpu_features().flatten()
    return name, os.environ.get("NUMBA_CPU_FEATURES", features)


@cache
def instruction_set() -> InstructionSet:
    """The best that the processor's features allow. Every 64-bit ARM has NEON."""
    _, features = _processor()
    listed = set(features.split(","))
    if binding.get_process_triple().startswith(("aarch64", "arm64")):
        return NO_SHUFFLES if "-neon" in listed else NEON
    # Turning a feature off also turns off those that build on it.
    if listed & {"-avx", "-avx2"}:
        return NO_SHUFFLES
    if "+avx512vbmi" in listed and not listed & {"-avx512f", "-avx512bw", "-avx512vbmi"}:
        return AVX512
    return AVX2 if "+avx2" in listed else NO_SHUFFLES


def _machine() -> Any:
    """What compiles for that processor."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(*_processor(), jit=True)


def _order(places: Iterable[int]) -> Any:
    places = list(places)
    return ir.VectorType(ir.IntType(32), len(places))(places)


def _type(bits: int, lanes: int) -> Any:
    return ir.VectorType(ir.IntType(bits), lanes) if lanes else ir.IntType(bits)


class Value:
    """An unsigned integer, or a vector of them, one in each *lane*. A single one has 0 `lanes`.

    Operators act as numpy's do, except that the right operand takes the width of the left, so
    nothing widens. A comparison gives single bits.
    """

    def __init__(self, builder: Any, llvm: Any) -> None:
        self.builder, self.llvm = builder, llvm
        self.lanes: int = getattr(llvm.type, "count", 0)
        self.bits: int = (llvm.type.element if self.lanes else llvm.type).width

    def _new(self, llvm: Any) -> "Value":
        return Value(self.builder, llvm)

    def full_like(self, other: "Value | int") -> "Value":
        """As ``numpy.full_like``: `other` in this value's width, and in each of its lanes."""
        if not isinstance(other, Value):
            return self._new(self.llvm.type(other % 2**self.bits))
        other = other.to(self.bits)
        if other.lanes or not self.lanes:
            return other
        first = self.builder.insert_element(self.llvm.type(None), other.llvm, ir.IntType(32)(0))
        return self._new(first).picked([0] * self.lanes)

    def to(self, bits: int) -> "Value":
        """Cut short, or padded with zeros."""
        resize = self.builder.trunc if bits < self.bits else self.builder.zext
        return self._new(resize(self.llvm, _type(bits, self.lanes)))

    def _apply(self, instruction: str, other: "Value | int") -> "Value":
        return self._new(getattr(self.builder, instruction)(self.llvm, self.full_like(other).llvm))

    def _compare(self, sign: str, other: "Value | int") -> "Value":
        return self._new(self.builder.icmp_unsigned(sign, self.llvm, self.full_like(other).llvm))

    __add__ = partialmethod(_apply, "add")
    __sub__ = partialmethod(_apply, "sub")
    __mul__ = partialmethod(_apply, "mul")
    __floordiv__ = partialmethod(_apply, "udiv")
    __mod__ = partialmethod(_apply, "urem")
    __and__ = partialmethod(_apply, "and_")
    __or__ = partialmethod(_apply, "or_")
    __xor__ = partialmethod(_apply, "xor")
    __lshift__ = partialmethod(_apply, "shl")
    __rshift__ = partialmethod(_apply, "lshr")
    __lt__ = partialmethod(_compare, "<")
    __le__ = partialmethod(_compare, "<=")
    __gt__ = partialmethod(_compare, ">")
    __ge__ = partialmethod(_compare, ">=")
    __eq__: Any = partialmethod(_compare, "==")
    __ne__: Any = partialmethod(_compare, "!=")

    def __invert__(self) -> "Value":
        return self._apply("xor", -1)

    def __bool__(self) -> bool:
        raise TypeError("a Value is not known until the program runs; use when() or where()")

    def where(self, chosen: "Value | int", other: "Value") -> "Value":
        """``numpy.where`` with this as the condition."""
        return self._new(self.builder.select(self.llvm, other.full_like(chosen).llvm, other.llvm))

    def minimum(self, other: "Value | int") -> "Value":
        """``numpy.minimum``."""
        return (self >= other).where(other, self)

    def as_bits(self) -> "Value":
        """A vector of single bits as one number, with the first lane in its lowest bit."""
        return self._new(self.builder.bitcast(self.llvm, ir.IntType(self.lanes)))

    def count(self) -> "Value":
        """How many of a vector's single bits are set."""
        return self._new(self.builder.ctpop(self.as_bits().llvm))

    def running_count(self) -> "Value":
        """How many of a vector's single bits are set, up to and including each lane."""
        total, step = self.to(8), 1
        while step < self.lanes:
            # Add the totals from `step` lanes before. The first lanes take from a vector of zeros.
            earlier = range(self.lanes - step, 2 * self.lanes - step)
            total += total.full_like(0).picked(earlier, total)
            step *= 2
        return total

    def picked(self, places: Iterable[int], then: "Value | None" = None) -> "Value":
        """The lanes at these places in this vector, or in it and another laid end to end."""
        second = self if then is None else then
        return self._new(self.builder.shuffle_vector(self.llvm, second.llvm, _order(places)))

    def halves(self) -> list["Value"]:
        """The first half of the lanes, and the second."""
        return [self.picked(range(at, at + self.lanes // 2)) for at in (0, self.lanes // 2)]

    def top(self, bits: int, of_the_low: int = 64) -> "Value":
        """The highest `bits` among each lane's lowest bits, of which there are `of_the_low`."""
        return self.part(bits, of_the_low // bits - 1)

    def part(self, bits: int, which: int) -> "Value":
        """One of the equal parts of each lane, counted from the lowest bits."""
        if self.bits == 64 and bits < 32:  # In one step, LLVM takes twice the instructions.
            half, shift = divmod(which * bits, 32)
            return (self.part(32, half) >> shift).to(bits)
        parts = self.bits // bits
        # Taken from two halves, this stays one shuffle. LLVM makes slower code of a truncation.
        low, high = (
            self._new(self.builder.bitcast(half.llvm, _type(bits, parts * half.lanes)))
            for half in self.halves()
        )
        return low.picked(range(which, parts * self.lanes, parts), high)


class Array:
    """Integers of one width in memory. Indexing reads or writes a single entry."""

    def __init__(self, builder: Any, pointer: Any, bits: int) -> None:
        self.builder, self.pointer, self.bits = builder, pointer, bits

    def _place(self, index: Value | int, lanes: int) -> Any:
        index = index.to(64).llvm if isinstance(index, Value) else ir.IntType(64)(index)
        first = self.builder.bitcast(self.pointer, ir.IntType(self.bits).as_pointer())
        kind = _type(self.bits, lanes).as_pointer()
        return self.builder.bitcast(self.builder.gep(first, [index]), kind)

    def vector(self, index: Value | int, lanes: int) -> Value:
        """So many entries, from `index` on."""
        return Value(self.builder, self.builder.load(self._place(index, lanes), align=1))

    def set_vector(self, index: Value | int, vector: Value) -> None:
        """Write the lanes of `vector` into the entries from `index` on."""
        self.builder.store(vector.to(self.bits).llvm, self._place(index, vector.lanes), align=1)

    def __getitem__(self, index: Value | int) -> Value:
        return self.vector(index, 0)

    def __setitem__(self, index: Value | int, value: Value) -> None:
        self.builder.store(value.to(self.bits).llvm, self._place(index, 0), align=1)

    def latest(self) -> Value:
        """The first entry, which another thread may have changed."""
        return Value(self.builder, self.builder.load_atomic(self._place(0, 0), "monotonic", 4))

    def gather(self, places: "Array", lanes: int) -> Value:
        """The entries at these places. A gather instruction is no quicker than these loads."""
        found = _type(self.bits, lanes)(None)
        for lane in range(lanes):
            entry = self[places[lane]].llvm
            found = self.builder.insert_element(found, entry, ir.IntType(32)(lane))
        return Value(self.builder, found)

    def shuffle(self, first: int, count: int, index: Value, kind: InstructionSet) -> Value:
        """Look up each lane of `index` among so many bytes, at most 256, from `first` on."""
        if index.lanes > kind.shuffle_lanes:
            low, high = (self.shuffle(first, count, half, kind) for half in index.halves())
            return low.picked(range(index.lanes), high)
        found = index.full_like(0)
        for at in range(0, count, kind.shuffle_entries):
            # Each shuffle serves the lanes whose index lies among the bytes from `at` on.
            start, within = first + at, index - at
            if kind == AVX512:
                low, high = self.vector(start, 64), self.vector(start + 64, 64)
                entries = _call("llvm.x86.avx512.vpermi2var.qi.512", low, within, high)
                found = entries if at == 0 else (index >= at).where(entries, found)
            elif kind == NEON:
                registers = [self.vector(start + 16 * each, 16) for each in range(4)]
                if at == 0:
                    found = _call("llvm.aarch64.neon.tbl4.v16i8", *registers, within)
                else:  # This leaves the other lanes as they were.
                    found = _call("llvm.aarch64.neon.tbx4.v16i8", found, *registers, within)
            else:
                # AVX2 needs the bytes in each half of a register. It reads an index's low four
                # bits, but gives 0 from 128 up, so the other lanes are raised that far.
                twice = self.vector(start, 16).picked([*range(16), *range(16)])
                raised = _call("llvm.uadd.sat.v32i8", within, within.full_like(128 - 16))
                found |= _call("llvm.x86.avx2.pshuf.b", twice, raised)
        return found


def _call(intrinsic: str, *operands: Value) -> Value:
    """One of LLVM's own functions, whose result has the type of its first operand."""
    builder, values = operands[0].builder, [each.llvm for each in operands]
    signature = ir.FunctionType(values[0].type, [each.type for each in values])
    function = builder.module.declare_intrinsic(intrinsic, fnty=signature)
    return Value(builder, builder.call(function, values))


class Program:
    """One function, whose arguments are numbers and arrays that are passed by name."""

    def __init__(self) -> None:
        signature = ir.FunctionType(ir.IntType(64), [ir.IntType(64).as_pointer()])
        function = ir.Function(ir.Module(), signature, "run")
        function.attributes.alignstack = _ALIGNMENT  # For the vectors that spill from registers.
        function.attributes.add("nounwind")  # llvmlite drops `alignstack` if it stands alone.
        self._entry = ir.IRBuilder(function.append_basic_block())
        self._builder = ir.IRBuilder(function.append_basic_block())
        # Arguments are loaded in the first block, ahead of its branch, so that all code sees them.
        branch = self._entry.branch(self._builder.block)
        self._entry.position_before(branch)
        self._arguments: dict[str, Any] = {}
        self._scratch_bytes = 0

    def constant(self, number: int, bits: int, lanes: int = 0) -> Value:
        """A number, in each of so many lanes."""
        return Value(self._builder, _type(bits, lanes)(number))

    def number(self, name: str) -> Value:
        """The argument of this name, in 64 bits."""
        if name not in self._arguments:
            passed = Array(self._entry, self._entry.function.args[0], 64)
            place = len(self._arguments)  # They are passed in the order of their first use.
            self._arguments[name] = passed[place].llvm
        return Value(self._builder, self._arguments[name])

    def array(self, name: str, bits: int, offset: int = 0) -> Array:
        """The contiguous array that is passed under this name, from so many bytes on."""
        address = self._entry.inttoptr(self.number(name).llvm, ir.IntType(8).as_pointer())
        return Array(self._builder, self._entry.gep(address, [ir.IntType(64)(offset)]), bits)

    def scratch(self, bits: int, length: int) -> Array:
        """An array for the function's own use."""
        array = self.array("scratch", bits, self._scratch_bytes)
        self._scratch_bytes += math.ceil(length * bits / 8 / _ALIGNMENT) * _ALIGNMENT
        return array

    def stored(self, vector: Value) -> Array:
        """A copy of a vector in memory, from which single lanes can be read."""
        array = self.scratch(vector.bits, vector.lanes)
        array.set_vector(0, vector)
        return array

    def _merged(self, variables: tuple[Variables, ...], block: Any) -> list[Variables]:
        """Replace each variable by a phi node, which has its present value coming from `block`."""
        for group in variables:
            for name, value in group.items():
                group[name] = Value(self._builder, self._builder.phi(value.llvm.type))
                group[name].llvm.add_incoming(value.llvm, block)
        return [dict(group) for group in variables]

    @contextmanager
    def loop(self, condition: Callable[[], Value], *variables: Variables) -> Iterator[None]:
        """Repeat the block for as long as ``condition()`` holds."""
        builder, before = self._builder, self._builder.block
        head, body, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(head)
        builder.position_at_end(head)
        at_head = self._merged(variables, before)
        builder.cbranch(condition().llvm, body, after)
        builder.position_at_end(body)
        yield
        for group, phis in zip(variables, at_head, strict=True):
            for name, phi in phis.items():
                phi.llvm.add_incoming(group[name].llvm, builder.block)
            group.update(phis)
        builder.branch(head)
        builder.position_at_end(after)

    @contextmanager
    def when(self, condition: Value, *variables: Variables) -> Iterator[None]:
        """Run the block if `condition` holds, which it seldom should."""
        builder, before = self._builder, self._builder.block
        unchanged = [dict(group) for group in variables]
        with builder.if_then(condition.llvm, likely=False):
            yield
            last = builder.block
        for phis, old in zip(self._merged(variables, last), unchanged, strict=True):
            for name, phi in phis.items():
                phi.llvm.add_incoming(old[name].llvm, before)

    @contextmanager
    def each(self, steps: range, *variables: Variables) -> Iterator[Value]:
        """Run the block for each of these numbers."""
        counter = {"at": self.constant(steps.start, 64)}
        with self.loop(lambda: counter["at"] < steps.stop, counter, *variables):
            yield counter["at"]
            counter["at"] += steps.step

    @contextmanager
    def each_lane(self, chosen: Value, *variables: Variables) -> Iterator[Value]:
        """Run the block for the number of each lane in which `chosen` holds."""
        left = {"bits": chosen.as_bits()}
        with self.loop(lambda: left["bits"] != 0, left, *variables):
            is_never_zero = ir.IntType(1)(1)  # So LLVM need not test for that.
            yield Value(self._builder, self._builder.cttz(left["bits"].llvm, is_never_zero))
            left["bits"] &= left["bits"] - 1  # Clear the lowest bit that is set.

    def compiled(self, result: Value) -> "MachineCode":
        """End the function with this result, and compile it."""
        self._builder.ret(result.to(64).llvm)
        return MachineCode(str(self._builder.module), list(self._arguments), self._scratch_bytes)


class MachineCode:
    """A compiled `Program`. A call takes its arguments by name, and releases the GIL."""

    def __init__(self, source: str, names: list[str], scratch_bytes: int) -> None:
        self._names, self._scratch_bytes = names, scratch_bytes
        # This uses LLVM's global context, which is never freed. The garbage collector could free
        # any other before the engine that needs it, and that crashes the process.
        module = binding.parse_assembly(source)
        module.triple = binding.get_process_triple()
        module.verify()
        self._engine = binding.create_mcjit_compiler(module, _machine())  # Owns the code.
        self._engine.finalize_object()
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
        self._function = signature(self._engine.get_function_address("run"))

    def __call__(self, **arguments: Any) -> int:
        """Run the program, and return its result."""
        scratch = np.empty(self._scratch_bytes + _ALIGNMENT, dtype=np.uint8)
        first_aligned = _ALIGNMENT - scratch.ctypes.data % _ALIGNMENT
        arguments["scratch"] = scratch[first_aligned:]
        passed = [arguments[name] for name in self._names]
        words = [each.ctypes.data if isinstance(each, np.ndarray) else each for each in passed]
        return int(self._function((ctypes.c_uint64 * len(words))(*words)))
