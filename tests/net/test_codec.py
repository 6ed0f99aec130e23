"""Whatever is written is read back, and whatever else arrives raises ValueError."""

import contextlib
import random
import struct
import zlib

import numpy as np
import pytest
from net.rig import mutated

from glowtown.net import wire
from glowtown.net.tables import Table, TableReader, TableWriter
from glowtown.world.actions import Actions


def changing_tables(seed, count=60, columns=3):
    chance, rows = np.random.default_rng(seed), {}
    for _ in range(count):
        for key in chance.choice([*range(200), 2**31 - 1], chance.integers(40)).tolist():
            scale = chance.choice([0, 3, 300, 2**31])
            rows[key] = None if chance.random() < 0.3 else chance.integers(-scale, scale + (scale == 0), columns)
        ids = sorted(key for key, row in rows.items() if row is not None)
        yield Table(np.array(ids, np.int32), np.array([rows[key] for key in ids], np.int32).reshape(-1, columns))


@pytest.mark.parametrize("seed", range(8))
def test_a_reader_has_each_table_exactly(seed):
    writer, reader = TableWriter(3), TableReader(3)
    for table in changing_tables(seed):
        reader.read(writer.write(table))
        assert (reader.ids.tolist(), reader.rows.tolist()) == (table.ids.tolist(), table.rows.tolist())
        assert writer.write(Table(table.ids, table.rows.copy())) == b""


@pytest.mark.parametrize("seed", range(8))
def test_under_a_quota_nothing_is_invented_and_every_row_gets_its_turn(seed):
    writer, reader, seen = TableWriter(3), TableReader(3), set()
    for table in changing_tables(seed):
        seen |= {(key, *row) for key, row in zip(table.ids.tolist(), table.rows.tolist(), strict=True)}
        change = reader.read(writer.write(table, 5, weights := 1 / (1.0 + table.ids)))
        assert change is None or len(change.changed) <= 5
        assert set(reader.ids.tolist()) <= set(table.ids.tolist())
        assert {(key, *row) for key, row in zip(reader.ids.tolist(), reader.rows.tolist(), strict=True)} <= seen
    for _ in range(41):
        reader.read(writer.write(table, 5, weights))
    assert reader.rows.tolist() == table.rows.tolist()


def test_a_row_that_matters_more_is_sent_more_often():
    writer, reader, turns = TableWriter(1), TableReader(1), np.zeros(2)
    for tick in range(100):
        table = Table(np.arange(2, dtype=np.int32), np.full((2, 1), tick, np.int32))
        change = reader.read(writer.write(table, 1, np.array([1, 4.0])))
        turns[reader.ids[change.changed]] += 1
    assert 2 * turns[0] < turns[1] < 6 * turns[0]


def test_damaged_tables_raise_value_error_or_stay_well_formed():
    chance, writer, reader, refused = random.Random(1), TableWriter(3), TableReader(3, 1000), 0
    for table in changing_tables(1):
        data = writer.write(table)
        for _ in range(40):
            other = TableReader(3, 1000)
            other.ids, other.rows = reader.ids.copy(), reader.rows.copy()
            try:
                other.read(mutated(chance, data))
            except ValueError:
                refused += 1
            assert (np.diff(other.ids.astype(np.int64)) > 0).all() and other.rows.shape == (len(other.ids), 3)
        reader.read(data)
    assert refused > 1000


def random_input(chance):
    def numbers(count):
        return tuple(chance.randint(1, 4000) / 8 * chance.choice([-1, 1]) for _ in range(count))

    def maybe(value):
        return chance.choice([None, value])

    held = frozenset(chance.sample(["fire", "jump", "ünï", '"'], chance.randrange(4)))
    flags = chance.random() < 0.5, chance.random() < 0.5
    actions = Actions(numbers(2), maybe(numbers(3)), *flags, held, maybe((numbers(3), numbers(3))))
    extras = maybe({"messages": [["say", '"hi"']]}) or {}
    return wire.Input(chance.getrandbits(32), chance.getrandbits(32), maybe(actions), extras)


def test_inputs_survive_the_wire_and_damaged_ones_never_hold_wild_numbers():
    chance = random.Random(2)
    for _ in range(3000):
        data = wire.write_input(given := random_input(chance))
        assert wire.read_input(data) == given
        with contextlib.suppress(ValueError):
            if actions := wire.read_input(mutated(chance, data)).actions:
                assert all(abs(each) <= 1e6 for each in (*actions.move, *(actions.aim or ())))


def test_frames_survive_the_wire_and_damaged_ones_raise_value_error():
    chance, writer, reader = random.Random(3), wire.FrameWriter(), wire.FrameReader()
    for tick in range(300):
        tables = [chance.randbytes(chance.choice([0, 5, 900])) for _ in range(5)]
        frame = wire.Frame(tick, tick // 2, {"n": [chance.random(), "é\ud800"]} if tick % 2 else {}, tables)
        assert reader.read(writer.write(frame)) == frame
        with contextlib.suppress(ValueError):
            wire.FrameReader().read(mutated(chance, wire.FrameWriter().write(frame)))


def test_a_frame_that_inflates_without_end_is_refused():
    stream, size = zlib.compressobj(1, wbits=-15), 40 << 20
    bomb = stream.compress(struct.pack("<8I", 0, 0, 0, size, 0, 0, 0, 0) + bytes(size)) + stream.flush(
        zlib.Z_SYNC_FLUSH
    )
    with pytest.raises(ValueError, match="wrong size"):
        wire.FrameReader().read(wire.FRAME + bomb[:-4])
