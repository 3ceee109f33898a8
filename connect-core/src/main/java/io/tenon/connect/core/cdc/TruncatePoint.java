package io.tenon.connect.core.cdc;

import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import java.math.BigInteger;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The place of a truncate in its source's log, which tells the changes that it removes from those
 * that follow it. A truncate locks its table, so the positions of the table's changes order them
 * even where the log is not in commit order.
 *
 * @param table a hash of the capturing connector's name and the table's
 * @param server a hash of the server on which a MySQL or MariaDB statement ran, or 0
 * @param time by the database's clock, or -1
 * @param captured when Debezium read the truncate, by its own clock, or -1
 */
public record TruncatePoint(int table, int server, BigInteger position, long time, long captured) {
  /** An order on which all tasks agree. It finds a truncate equal to its redelivery. */
  public static final Comparator<TruncatePoint> ORDER =
      Comparator.comparingLong(TruncatePoint::time)
          .thenComparing(TruncatePoint::position)
          .thenComparingInt(TruncatePoint::table);

  /** How far the times of one server's changes may disagree with their positions. */
  private static final long DISORDER_MS = 10_000;

  /** The binlog may give times in whole seconds. */
  private static final long TIME_STEP_MS = 1_000;

  private static final String TIME = "ts_ms";

  /** Returns null unless the value is a truncate event with a position in a log. */
  public static @Nullable TruncatePoint of(@Nullable Object value) {
    Object source = isTruncate(value) ? Envelope.source(value) : null;
    BigInteger position = source == null ? null : positionOf(source);
    return position == null
        ? null
        : new TruncatePoint(
            tableOf(source), serverOf(source), position, timeOf(source), timeOf(value));
  }

  public static boolean isTruncate(@Nullable Object value) {
    return Envelope.operationOf(value) == Operation.TRUNCATE;
  }

  public boolean isSame(TruncatePoint other) {
    return ORDER.compare(this, other) == 0;
  }

  /** Whether the value is a change event of the truncated table. */
  public boolean isOfTable(@Nullable Object value) {
    return Envelope.isChangeEvent(value) && tableOf(Envelope.source(value)) == table;
  }

  /**
   * Whether the value is a change event whose effect this truncate removes. That includes the
   * truncate itself. Positions start again after a fail-over, so the times decide wherever they are
   * too far apart to be in doubt.
   */
  public boolean covers(@Nullable Object value) {
    Object source = Envelope.source(value);
    long changed = timeOf(source);
    boolean timed = changed >= 0 && time >= 0;
    // MySQL stamps a truncate with its start, after which it may have waited for other changes.
    if ((timed && changed > Math.max(time, captured) + DISORDER_MS) || !isOfTable(value)) {
      return false;
    }
    BigInteger at = positionOf(source);
    Operation operation = Envelope.operationOf(value);
    if (at == null) {
      // A row of an incremental snapshot may have no position.
      return timeOf(value) >= 0 && timeOf(value) < captured;
    }
    boolean ofOtherServer = server != 0 && serverOf(source) != 0 && serverOf(source) != server;
    boolean timeDecides =
        ofOtherServer
            ? Math.abs(changed - time) > TIME_STEP_MS
            : operation != Operation.READ && changed < time - DISORDER_MS;
    if (timed && timeDecides) {
      return changed < time;
    }
    return at.compareTo(position) < (operation == Operation.TRUNCATE ? 1 : 0);
  }

  private static @Nullable BigInteger positionOf(@Nullable Object source) {
    Number position = LogPosition.of(source);
    return position == null ? null : Numbers.toDecimal(position).toBigInteger();
  }

  private static int tableOf(@Nullable Object source) {
    return SourceTableName.of(source).toString().hashCode();
  }

  private static int serverOf(@Nullable Object source) {
    return Rows.get(source, "server_id") instanceof Number id ? Long.hashCode(id.longValue()) : 0;
  }

  private static long timeOf(@Nullable Object row) {
    return Rows.get(row, TIME) instanceof Number millis ? millis.longValue() : -1;
  }
}
