package io.tenon.connect.sql.join;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.logical.JoinNode;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.shuffle.ResultOutlet;
import io.tenon.connect.sql.shuffle.ShuffleOperator;
import io.tenon.connect.sql.shuffle.WorkSlice;
import io.tenon.connect.sql.state.BinaryKey;
import io.tenon.connect.sql.state.CurrentRow;
import io.tenon.connect.sql.state.StateCache;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins each row of a stream to its key's current row in a table. The inbox decides their order.
 */
public final class StreamTableJoin implements ShuffleOperator {
  /** Looking many keys up in one loop lets the processor wait for their memory at the same time. */
  private static final int BATCH = 64;

  private final List<JoinEntry> batch = new ArrayList<>();
  private final @Nullable BinaryKey[] keys = new BinaryKey[BATCH];
  private final byte[] @Nullable [] matches = new byte[BATCH][];
  private final JoinedRows rows;
  private final ResultOutlet outlet;
  private final StateCache<CurrentRow> table;

  public StreamTableJoin(
      JoinNode join, FragmentEnvironment fragment, JoinedRows rows, ResultOutlet outlet) {
    this.rows = rows;
    this.outlet = outlet;
    table = fragment.newCache(fragment.engine().store(join.stateName()), CurrentRow::new);
  }

  @Override
  public byte @Nullable [] process(
      JoinSide side, BinaryInput in, byte @Nullable [] cursor, WorkSlice slice) {
    JoinEntry entry = JoinEntry.read(in);
    if (side == JoinSide.RIGHT) {
      joinBatch();
      CurrentRow current = table.get(requireNonNull(entry.key()));
      table.changed(current, current.replace(entry.after()));
    } else {
      batch.add(entry);
      if (batch.size() == BATCH) {
        joinBatch();
      }
    }
    return null;
  }

  @Override
  public void flush() {
    joinBatch();
    table.writeBack(row -> {});
  }

  @Override
  public void evict() {
    table.evict();
  }

  private void joinBatch() {
    for (int i = 0; i < batch.size(); i++) {
      byte[] key = batch.get(i).key();
      keys[i] = key == null ? null : new BinaryKey(key);
    }
    for (int i = 0; i < batch.size(); i++) {
      BinaryKey key = keys[i];
      byte[] columns = key == null ? null : table.get(key).columns();
      // Reading the length fetches the row's bytes too.
      matches[i] = columns == null || columns.length == 0 ? null : columns;
    }
    for (int i = 0; i < batch.size(); i++) {
      JoinEntry entry = batch.get(i);
      outlet.send(null, rows.result(entry.key(), entry.after(), matches[i], true), 0);
    }
    batch.clear();
  }
}
