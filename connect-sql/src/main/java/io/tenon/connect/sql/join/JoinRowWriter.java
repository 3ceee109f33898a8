package io.tenon.connect.sql.join;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.execution.EffectLog;
import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.execution.Operator;
import io.tenon.connect.sql.execution.RowOperators;
import io.tenon.connect.sql.execution.StatementMetrics;
import io.tenon.connect.sql.logical.EventTime;
import io.tenon.connect.sql.logical.JoinNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.shuffle.ShuffleWriter;
import org.jspecify.annotations.Nullable;

/**
 * Shuffles one side of a join that has a stream. Nothing is combined, since a stream's row must
 * meet the table as it was at the row's turn.
 */
public final class JoinRowWriter implements Operator {
  private final JoinNode join;
  private final JoinSide side;
  private final JoinInputCodec codec;
  private final ShuffleWriter shuffle;
  private final EffectLog effects;
  private final StatementMetrics metrics;
  private final boolean canBeLate;

  /** Rows with a null key can go anywhere, and this keeps a partition's in order. */
  private final byte[] ownRoute;

  public JoinRowWriter(
      JoinNode join, JoinSide side, FragmentEnvironment fragment, ShuffleWriter shuffle) {
    this.join = join;
    this.side = side;
    this.shuffle = shuffle;
    codec = new JoinInputCodec(join, side, fragment.task().plan());
    effects = fragment.effects();
    metrics = fragment.task().metricsOf(join.statement());
    canBeLate = EventTime.decides(join) && !join.input(side).isTable();
    ownRoute = new BinaryOutput().writeLong(fragment.engine().partition()).toByteArray();
  }

  @Override
  public void process(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, long time) {
    @Nullable Object[] row = after == null ? requireNonNull(before) : after;
    if (canBeLate
        && EventTime.isLate(join, side, time, (Long) requireNonNull(row[RowField.WATERMARK]))) {
      return;
    }
    byte[] key = codec.key(row);
    if (key == null && !join.type().keeps(side)) {
      effects.defer(metrics.skipped::increment);
      return;
    }
    // A delete cannot take effect before the row that it deletes.
    JoinEntry entry =
        JoinEntry.of(
            Math.max(time, RowOperators.timeOf(row, 0)),
            key,
            after == null ? null : codec.row(after));
    effects.defer(() -> entry.write(shuffle, key == null ? ownRoute : key));
  }
}
