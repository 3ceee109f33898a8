package io.tenon.connect.sql.join;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.logical.JoinNode;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.shuffle.ResultOutlet;
import io.tenon.connect.sql.shuffle.ShuffleOperator;
import io.tenon.connect.sql.shuffle.WorkSlice;
import io.tenon.connect.sql.state.CurrentRow;
import io.tenon.connect.sql.state.StateCache;
import org.jspecify.annotations.Nullable;

/**
 * Joins each row of a stream to its key's current row in a table. The inbox decides their order.
 */
public final class StreamTableJoin implements ShuffleOperator {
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
    byte[] key = entry.key();
    if (side == JoinSide.LEFT) {
      outlet.send(
          null,
          rows.result(key, entry.after(), key == null ? null : table.get(key).columns(), true),
          0);
    } else {
      CurrentRow current = table.get(requireNonNull(key));
      table.changed(current, current.replace(entry.after()));
    }
    return null;
  }

  @Override
  public void flush() {
    table.writeBack(row -> {});
  }

  @Override
  public void evict() {
    table.evict();
  }
}
