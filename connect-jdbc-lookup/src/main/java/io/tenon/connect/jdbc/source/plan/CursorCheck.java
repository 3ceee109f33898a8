package io.tenon.connect.jdbc.source.plan;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.jdbc.dialect.CursorHazard;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.table.SourceTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;

/**
 * Refuses a cursor that could miss a row, both at validation and in a task. Each method throws an
 * {@link OptionException} that names the option or the statement that fixes the problem.
 */
public final class CursorCheck {
  private CursorCheck() {}

  public static void requireNone(List<CursorHazard> hazards, CursorOptions options) {
    for (CursorHazard hazard : hazards) {
      boolean delayHelps = hazard.kind() != CursorHazard.Kind.UNORDERED;
      if (options.waitsForTransactions() && (!delayHelps || options.delay().isZero())) {
        throw new OptionException(
            CursorOptions.OPEN_TRANSACTIONS,
            "a row that commits late would be missed: "
                + hazard.problem()
                + (delayHelps
                    ? ". Otherwise set "
                        + CursorOptions.DELAY
                        + " to more than the longest transaction, or"
                    : ". Otherwise set")
                + " open.transactions=ignore to accept that loss");
      }
    }
  }

  /**
   * Requires {@code db.timezone} for a cursor with no zone where the default could be harmful.
   * Writers probably use the server's zone. The default is harmful if that zone is unknown or has
   * daylight saving time, if it is ahead of the default, or if it differs at all and an option
   * gives the time to start at.
   */
  static void requireZone(Connection connection, ReadOrder order, SourceEnvironment environment)
      throws SQLException {
    CursorOptions options = environment.options().cursor();
    if (order.cursor() != Polling.Cursor.LOCAL_TIME || options.zoneStated()) {
      return;
    }
    Polling.ServerZone server = environment.polling().serverZone(connection).orElse(null);
    if (server == null) {
      return;
    }
    ZoneOffset assumed =
        environment
            .options()
            .connection()
            .temporals()
            .zone()
            .getRules()
            .getOffset(environment.clock().instant());
    List<ZoneOffset> offsets = server.offsets().stream().distinct().toList();
    if (offsets.size() != 1
        || offsets.get(0).getTotalSeconds() > assumed.getTotalSeconds()
        || (options.initialMs() != null && !offsets.get(0).equals(assumed))) {
      throw new OptionException(
          CursorOptions.ZONE,
          order.table().describeColumn(order.lead().column())
              + " has no zone and the server's is "
              + server.name()
              + ", so rows could be hours late or missed; set db.timezone to the zone in which"
              + " that column is written, such as Europe/Paris, or db.timezone=UTC");
    }
  }

  /**
   * Searches for a row whose cursor is null, unless the table's declaration rules that out.
   *
   * @param timeout the query timeout, or zero to use the session's
   */
  public static void requireNoNull(
      Connection connection, ReadOrder order, SourceEnvironment environment, Duration timeout)
      throws SQLException {
    List<ReadOrder.Part> parts =
        order.parts().stream().filter(part -> mayBeNull(part, order.table(), environment)).toList();
    if (parts.isEmpty() || !environment.options().cursor().refusesNullable()) {
      return;
    }
    String sql =
        parts.stream()
            .map(part -> part.reader().name() + " IS NULL")
            .collect(
                joining(
                    " OR ",
                    "SELECT 1 FROM " + order.table().readable().source() + " t WHERE ",
                    environment.polling().limit(1)));
    try (PreparedStatement statement = environment.polling().prepare(connection, sql)) {
      statement.setMaxRows(1);
      if (!timeout.isZero()) {
        statement.setQueryTimeout((int) timeout.toSeconds());
      }
      try (ResultSet found = statement.executeQuery()) {
        if (found.next()) {
          throw new OptionException(
              CursorOptions.NON_NULL,
              order.table()
                  + " has a row whose cursor ("
                  + parts.stream()
                      .map(part -> order.table().name(part.column()))
                      .collect(joining(", "))
                  + ") is null or no time, and such a row is never read; give it a value, as"
                  + " COALESCE does in a query, or set validate.non.null=false to leave it out");
        }
      }
    }
  }

  /**
   * A database that stores times as text converts them for the cursor, which gives null for text
   * that is not a time.
   */
  private static boolean mayBeNull(
      ReadOrder.Part part, SourceTable table, SourceEnvironment environment) {
    return !table.id().isTable()
        || (part.isTime() && !environment.polling().time("?").equals("?"))
        || part.columns().stream().allMatch(table::isNullable);
  }
}
