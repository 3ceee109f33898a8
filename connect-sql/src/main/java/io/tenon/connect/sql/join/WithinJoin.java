package io.tenon.connect.sql.join;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.logical.JoinMethod;
import io.tenon.connect.sql.logical.JoinNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.shuffle.ResultOutlet;
import io.tenon.connect.sql.shuffle.ShuffleOperator;
import io.tenon.connect.sql.shuffle.WorkSlice;
import io.tenon.connect.sql.state.BufferedStore;
import io.tenon.connect.sql.state.ByteStore;
import io.tenon.connect.sql.state.ByteStore.StoreEntry;
import io.tenon.connect.sql.state.StateFormat;
import io.tenon.connect.sql.state.Timers;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams within a range of time. Each row is matched with the stored rows of the other
 * side, and is then stored itself, under its key, its side and its time, for as long as a row that
 * is not late could match it.
 *
 * <p>With a grace, an outer join pads a row when its window closes. A match whose own watermark had
 * closed that window is reported as late and not joined, whether or not the padded row has been
 * sent yet. So no row is both padded and joined, and the result does not depend on timing.
 */
public final class WithinJoin implements ShuffleOperator {
  private static final byte[] COUNTER_KEY = {StateFormat.CURSOR};
  private static final int DROP = 0;
  private static final int PAD = 1;

  private final JoinNode join;
  private final JoinMethod.Within within;
  private final FragmentEnvironment fragment;
  private final JoinedRows rows;
  private final ResultOutlet outlet;
  private final ToLongFunction<JoinSide> watermarks;
  private final BufferedStore store;
  private final Timers timers;
  private final BinaryOutput out = new BinaryOutput();

  /** Tells apart the rows of one key, side and time. */
  private long counter;

  private long storedCounter;

  /** No stored row of each side is later than this, so a search beyond it can be spared. */
  private final long[] latestTimes = {-1, -1};

  public WithinJoin(
      JoinNode join,
      FragmentEnvironment fragment,
      JoinedRows rows,
      ResultOutlet outlet,
      ToLongFunction<JoinSide> watermarks) {
    this.watermarks = watermarks;
    this.join = join;
    this.fragment = fragment;
    this.rows = rows;
    this.outlet = outlet;
    within = (JoinMethod.Within) join.method();
    ByteStore direct = fragment.engine().store(join.stateName());
    store = new BufferedStore(direct, fragment.heap());
    timers = new Timers(direct, fragment.heap());
    byte[] stored = store.get(COUNTER_KEY);
    if (stored != null) {
      BinaryInput in = StateFormat.open(stored);
      counter = in.readLong();
      storedCounter = counter;
      Arrays.setAll(latestTimes, side -> in.readLong());
    }
  }

  /** A cursor is whether the row has matched yet, and the key of the next row to try. */
  @Override
  public byte @Nullable [] process(
      JoinSide side, BinaryInput in, byte @Nullable [] cursor, WorkSlice slice) {
    JoinEntry entry = JoinEntry.read(in);
    byte[] key = entry.key();
    if (key == null) {
      pad(side, null, requireNonNull(entry.after()));
      return null;
    }
    boolean hasMatched = cursor != null && cursor[0] != 0;
    long earliest = entry.time() - within.reachMs(side.other());
    if (earliest <= latestTimes[side.other().index]) {
      byte[] from =
          cursor == null
              ? rowKey(key, side.other(), earliest).toByteArray()
              : Arrays.copyOfRange(cursor, 1, cursor.length);
      byte[] to = rowKey(key, side.other(), entry.time() + within.reachMs(side) + 1).toByteArray();
      List<StoreEntry> page;
      do {
        page = store.range(from, to, WorkSlice.PAGE);
        for (StoreEntry other : page) {
          if (slice.isOver()) {
            return out.reset().writeByte(hasMatched ? 1 : 0).writeRaw(other.key()).toByteArray();
          }
          hasMatched |= match(side, entry, other);
          slice.countRow();
          from = StateFormat.successor(other.key());
        }
      } while (page.size() == WorkSlice.PAGE);
    }
    keep(side, key, entry, hasMatched);
    return null;
  }

  @Override
  public boolean isDue(long watermark) {
    return timers.isDue(watermark);
  }

  @Override
  public void advance(long watermark, WorkSlice slice) {
    while (timers.isDue(watermark) && !slice.isOver()) {
      BinaryInput timer = new BinaryInput(timers.take().key());
      int action = timer.readByte();
      byte[] rowKey = timer.readSized();
      if (action == DROP) {
        store.put(rowKey, null);
      } else {
        BinaryInput stored = StateFormat.open(requireNonNull(store.get(rowKey)));
        if (stored.readByte() != 0) {
          pad(
              timer.readByte() == 0 ? JoinSide.LEFT : JoinSide.RIGHT,
              timer.readSized(),
              stored.readSized());
        }
      }
      slice.countRow();
    }
  }

  @Override
  public void flush() {
    if (counter != storedCounter) {
      store.put(
          COUNTER_KEY,
          StateFormat.value()
              .writeLong(counter)
              .writeLong(latestTimes[0])
              .writeLong(latestTimes[1])
              .toByteArray());
      storedCounter = counter;
    }
    store.flush();
    timers.flush();
  }

  @Override
  public void evict() {}

  /** Sends the joined row of an arriving and a stored one, and returns whether they match. */
  private boolean match(JoinSide side, JoinEntry entry, StoreEntry other) {
    BinaryInput stored = StateFormat.open(requireNonNull(other.value()));
    boolean awaitsPadding = stored.readByte() != 0;
    byte[] columns = stored.readSized();
    @Nullable Object[] row =
        side == JoinSide.LEFT
            ? rows.row(entry.key(), entry.after(), columns)
            : rows.row(entry.key(), columns, entry.after());
    if (!rows.matches(row, true)) {
      return false;
    } else if (hadClosed(row, JoinSide.LEFT) || hadClosed(row, JoinSide.RIGHT)) {
      fragment.task().metricsOf(join.statement()).late.increment();
      fragment
          .badRecords()
          .sendLateRows(
              join.statement(),
              rows.describe(row),
              "the two records match, but one came after the other's window had closed. A longer"
                  + " GRACE PERIOD would join them");
      return false;
    }
    if (awaitsPadding) {
      store.put(other.key(), value(false, columns));
    }
    outlet.send(null, row, 0);
    return true;
  }

  /** Returns whether this side's window had closed by the other side's own watermark. */
  private boolean hadClosed(@Nullable Object[] row, JoinSide side) {
    return join.padsOnClose(side)
        && (Long) requireNonNull(row[join.offsetOf(side.other()) + RowField.WATERMARK])
            > closesAt(side, (Long) requireNonNull(row[join.offsetOf(side) + RowField.ROWTIME]));
  }

  private void keep(JoinSide side, byte[] key, JoinEntry entry, boolean hasMatched) {
    byte[] columns = requireNonNull(entry.after());
    boolean awaitsPadding = !hasMatched && join.padsOnClose(side);
    if (!hasMatched && !awaitsPadding && join.type().keeps(side)) {
      pad(side, key, columns);
    }
    long closesAt = closesAt(side, entry.time());
    long needlessAt = closesAt + within.reachMs(side.other()) + 1;
    // In a backlog one side is often so far ahead that nothing of it is still to come for this row.
    if (awaitsPadding || watermarks.applyAsLong(side.other()) <= needlessAt) {
      byte[] rowKey = rowKey(key, side, entry.time()).writeLong(counter++).toByteArray();
      store.putNew(rowKey, value(awaitsPadding, columns));
      latestTimes[side.index] = Math.max(latestTimes[side.index], entry.time());
      timers.add(needlessAt, out.reset().writeByte(DROP).writeSized(rowKey).toByteArray());
      if (awaitsPadding) {
        timers.add(
            closesAt,
            out.reset()
                .writeByte(PAD)
                .writeSized(rowKey)
                .writeByte(side.index)
                .writeSized(key)
                .toByteArray());
      }
    }
  }

  private void pad(JoinSide side, byte @Nullable [] key, byte[] columns) {
    outlet.send(
        null,
        side == JoinSide.LEFT ? rows.row(key, columns, null) : rows.row(key, null, columns),
        0);
  }

  private long closesAt(JoinSide side, long time) {
    return time + within.reachMs(side) + within.graceMs();
  }

  private byte[] value(boolean awaitsPadding, byte[] columns) {
    return out.reset()
        .writeByte(StateFormat.VERSION)
        .writeByte(awaitsPadding ? 1 : 0)
        .writeSized(columns)
        .toByteArray();
  }

  private BinaryOutput rowKey(byte[] key, JoinSide side, long time) {
    return out.reset()
        .writeByte(StateFormat.DETAIL)
        .writeByte(side.index)
        .writeRaw(key)
        .writeLong(time);
  }
}
