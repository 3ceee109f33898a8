package io.tenon.connect.sql.join;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.state.BinaryKey;
import io.tenon.connect.sql.state.CachedState;
import java.util.ArrayList;
import java.util.List;

/**
 * The first few rows that one key of a join of streams has in one stretch of time, of both sides.
 * Most keys have no more, so a row finds its matches by reading one or two entries, with no search.
 */
final class RowBucket extends CachedState {
  private static final int MAX_ROWS = 16;
  private static final int MAX_BYTES = 4 << 10;
  private static final int OVERHEAD = 190;
  private static final int EXPANSION = 3;

  final List<HeldRow> rows = new ArrayList<>(2);

  /** A bit for each side that has further rows, each in an entry of its own. */
  private int overflows;

  /** A row that may still find a match. */
  static final class HeldRow {
    final JoinSide side;
    final long time;
    final byte[] columns;

    /** Whether it is to be padded when its window closes, since it has not matched yet. */
    boolean awaitsPadding;

    HeldRow(JoinSide side, long time, byte[] columns, boolean awaitsPadding) {
      this.side = side;
      this.time = time;
      this.columns = columns;
      this.awaitsPadding = awaitsPadding;
    }

    static HeldRow read(BinaryInput in) {
      return new HeldRow(
          in.readByte() == 0 ? JoinSide.LEFT : JoinSide.RIGHT,
          in.readLong(),
          in.readSized(),
          in.readByte() != 0);
    }

    BinaryOutput write(BinaryOutput out) {
      return out.writeByte(side.index)
          .writeLong(time)
          .writeSized(columns)
          .writeByte(awaitsPadding ? 1 : 0);
    }
  }

  RowBucket(BinaryKey key) {
    super(key);
  }

  /** Returns false, and notes that the row's side overflows, if there is no room for it. */
  boolean add(HeldRow row) {
    int bytes = row.columns.length;
    for (HeldRow each : rows) {
      bytes += each.columns.length;
    }
    if (rows.size() < MAX_ROWS && bytes <= MAX_BYTES) {
      return rows.add(row);
    }
    overflows |= 1 << row.side.index;
    return false;
  }

  boolean overflows(JoinSide side) {
    return (overflows & (1 << side.index)) != 0;
  }

  void clear() {
    rows.clear();
    overflows = 0;
  }

  @Override
  protected boolean isEmpty() {
    return rows.isEmpty() && overflows == 0;
  }

  @Override
  protected void read(BinaryInput in) {
    overflows = in.readByte();
    while (in.hasRemaining()) {
      rows.add(HeldRow.read(in));
    }
  }

  @Override
  protected void write(BinaryOutput out) {
    out.writeByte(overflows);
    rows.forEach(row -> row.write(out));
  }

  @Override
  protected long heapBytes(int storedBytes) {
    return OVERHEAD + bytes().length + (long) EXPANSION * storedBytes;
  }
}
