package io.tenon.connect.sql.join;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.join.RowBucket.HeldRow;
import io.tenon.connect.sql.logical.JoinMethod;
import io.tenon.connect.sql.logical.JoinNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.shuffle.ResultOutlet;
import org.jspecify.annotations.Nullable;

/**
 * Sends the joined and the padded rows of a join of two streams.
 *
 * <p>With a grace, an outer join pads a row when its window closes. A match whose own watermark had
 * closed that window is reported as late and not joined, whether or not the padded row has been
 * sent yet. So no row is both padded and joined, and the result does not depend on timing.
 */
final class WithinResults {
  private final JoinNode join;
  private final JoinMethod.Within within;
  private final FragmentEnvironment fragment;
  private final JoinedRows rows;
  private final ResultOutlet outlet;

  WithinResults(JoinNode join, FragmentEnvironment fragment, JoinedRows rows, ResultOutlet outlet) {
    this.join = join;
    this.fragment = fragment;
    this.rows = rows;
    this.outlet = outlet;
    within = (JoinMethod.Within) join.method();
  }

  /** Returns the watermark past which the window of such a row is closed. */
  long closesAt(JoinSide side, long time) {
    return time + within.reachMs(side) + within.graceMs();
  }

  /** Sends the joined row of two rows whose keys and times fit, and returns whether they match. */
  boolean match(byte[] key, HeldRow arriving, HeldRow stored) {
    @Nullable Object[] row =
        arriving.side == JoinSide.LEFT
            ? rows.row(key, arriving.columns, stored.columns)
            : rows.row(key, stored.columns, arriving.columns);
    if (!rows.matches(row, true)) {
      return false;
    } else if (hadClosed(row, arriving) || hadClosed(row, stored)) {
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
    outlet.send(null, row, 0);
    return true;
  }

  void pad(byte @Nullable [] key, HeldRow row) {
    row.awaitsPadding = false;
    outlet.send(
        null,
        row.side == JoinSide.LEFT
            ? rows.row(key, row.columns, null)
            : rows.row(key, null, row.columns),
        0);
  }

  /** Returns whether one row's window had closed by the other row's own watermark. */
  private boolean hadClosed(@Nullable Object[] joined, HeldRow row) {
    return join.padsOnClose(row.side)
        && (Long) requireNonNull(joined[join.offsetOf(row.side.other()) + RowField.WATERMARK])
            > closesAt(row.side, row.time);
  }
}
