package io.tenon.connect.sql.join;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.shuffle.ShuffleWriter;
import org.jspecify.annotations.Nullable;

/**
 * One row or one change in the shuffle of a join. An absent part has no bytes.
 *
 * @param key the join's key. It is absent if any of its columns is null, and then matches nothing
 * @param identity the row's own key, for the table that refers to another
 * @param move 1 if the row has come from another foreign key, -1 if it has left for one, or else 0
 */
@SuppressWarnings("ArrayRecordComponent")
record JoinEntry(
    long time,
    byte @Nullable [] key,
    byte @Nullable [] identity,
    int move,
    byte @Nullable [] before,
    byte @Nullable [] after) {
  private static final byte[] ABSENT = {};

  /** Returns the entry of a stream's row, or of a table's row that replaces its key's. */
  static JoinEntry of(long time, byte @Nullable [] key, byte @Nullable [] row) {
    return new JoinEntry(time, key, null, 0, null, row);
  }

  static JoinEntry read(BinaryInput in) {
    return new JoinEntry(
        in.readLong(), readPart(in), readPart(in), in.readInt(), readPart(in), readPart(in));
  }

  static byte @Nullable [] readPart(BinaryInput in) {
    byte[] part = in.readSized();
    return part.length == 0 ? null : part;
  }

  static BinaryOutput writePart(BinaryOutput out, byte @Nullable [] part) {
    return out.writeSized(part == null ? ABSENT : part);
  }

  /** Adds it to the partition of these bytes. */
  void write(ShuffleWriter shuffle, byte[] route) {
    BinaryOutput out = shuffle.startEntry(route).writeLong(time);
    writePart(writePart(out, key), identity).writeLong(move);
    writePart(writePart(out, before), after);
  }
}
