package io.tenon.connect.sql.join;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.execution.Operator;
import io.tenon.connect.sql.logical.JoinMethod;
import io.tenon.connect.sql.logical.JoinNode;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.shuffle.ShuffleWriter;
import io.tenon.connect.sql.state.BinaryKey;
import io.tenon.connect.sql.state.RowCodec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Shuffles one side of a join of two tables. A row that changes many times before a commit is sent
 * once. A row whose foreign key changes is sent twice: it leaves the old key, and enters the new.
 */
public final class JoinChangeWriter implements Operator {
  private static final int CHANGE_BYTES = 220;

  private final JoinInputCodec codec;
  private final @Nullable RowCodec identityCodec;
  private final boolean keepsUnmatched;
  private final ShuffleWriter shuffle;
  private final FragmentEnvironment fragment;
  private final boolean sendsEveryUpdate;
  private final Map<BinaryKey, PendingChange> changes = new HashMap<>();
  private long heapBytes;

  /** A row with the join's key. */
  @SuppressWarnings("ArrayRecordComponent")
  private record KeyedRow(byte @Nullable [] key, byte[] columns) {
    static int sizeOf(@Nullable KeyedRow row) {
      return row == null ? 0 : row.columns.length + (row.key == null ? 0 : row.key.length);
    }
  }

  private static final class PendingChange extends BinaryKey {
    final @Nullable KeyedRow before;
    @Nullable KeyedRow after;
    long time;

    PendingChange(BinaryKey identity, @Nullable KeyedRow before) {
      super(identity);
      this.before = before;
    }
  }

  public JoinChangeWriter(
      JoinNode join, JoinSide side, FragmentEnvironment fragment, ShuffleWriter shuffle) {
    this.fragment = fragment;
    this.shuffle = shuffle;
    codec = new JoinInputCodec(join, side, fragment.task().plan());
    identityCodec =
        side == JoinSide.LEFT && join.method() instanceof JoinMethod.ForeignKey foreignKey
            ? RowCodec.ofKey(
                join.left().fields(), foreignKey.leftIdentity().stream().mapToInt(i -> i).toArray())
            : null;
    keepsUnmatched = join.type().keeps(side);
    sendsEveryUpdate = fragment.sendsEveryUpdate();
  }

  @Override
  public void process(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, long time) {
    @Nullable Object[] row = after == null ? requireNonNull(before) : after;
    byte[] identity = identityCodec == null ? codec.key(row) : identityCodec.encode(row);
    if (identity != null) {
      KeyedRow from = identityCodec == null ? null : keyed(before);
      KeyedRow to = keyed(after);
      fragment.effects().defer(() -> add(new BinaryKey(identity), from, to, time));
    }
  }

  /** Gives every change to the shuffle's writer. */
  public void flush() {
    changes.values().forEach(this::write);
    changes.clear();
    count(-heapBytes);
  }

  /** Returns null also for a row that can be in no result. */
  private @Nullable KeyedRow keyed(@Nullable Object @Nullable [] row) {
    if (row == null) {
      return null;
    }
    byte[] key = codec.key(row);
    return key == null && !keepsUnmatched ? null : new KeyedRow(key, codec.row(row));
  }

  private void add(
      BinaryKey identity, @Nullable KeyedRow before, @Nullable KeyedRow after, long time) {
    PendingChange change = changes.get(identity);
    if (change == null) {
      change = new PendingChange(identity, before);
      changes.put(change, change);
      count(CHANGE_BYTES + identity.bytes().length + KeyedRow.sizeOf(before));
    }
    count(KeyedRow.sizeOf(after) - KeyedRow.sizeOf(change.after));
    change.after = after;
    change.time = time;
    if (sendsEveryUpdate) {
      flush();
    }
  }

  private void write(PendingChange change) {
    KeyedRow before = change.before;
    KeyedRow after = change.after;
    if (identityCodec == null) {
      JoinEntry.of(change.time, change.bytes(), after == null ? null : after.columns)
          .write(shuffle, change.bytes());
    } else if (before != null && after != null && !Arrays.equals(before.key, after.key)) {
      write(change, -1, before, null);
      write(change, 1, null, after);
    } else if (before != null || after != null) {
      write(change, 0, before, after);
    }
  }

  private void write(
      PendingChange change, int move, @Nullable KeyedRow before, @Nullable KeyedRow after) {
    byte[] key = (after == null ? requireNonNull(before) : after).key;
    new JoinEntry(
            change.time,
            key,
            change.bytes(),
            move,
            before == null ? null : before.columns,
            after == null ? null : after.columns)
        .write(shuffle, key == null ? change.bytes() : key);
  }

  private void count(long bytes) {
    heapBytes += bytes;
    fragment.heap().add(bytes);
  }
}
