package io.tenon.connect.jdbc.dialect.sqlite;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.CursorOrigin;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.TableIdentity;
import java.sql.Connection;
import java.util.List;
import java.util.Set;

/** SQLite has one writer at a time, so row IDs are committed in order. */
record SqlitePolling(Temporals temporals, Clock clock) implements Polling {
  private static final String FORMAT = "strftime('%Y-%m-%d %H:%M:%f', ";

  @Override
  public String time(String expression) {
    return FORMAT + expression + ")";
  }

  /** A stored time may be a number, or text in any of several formats. */
  @Override
  public String storedTime(String expression, String column) {
    long perSecond = temporals.forColumn(column).epochUnit().perSecond();
    return "iif(typeof("
        + expression
        + ") = 'text', "
        + FORMAT
        + expression
        + "), "
        + FORMAT
        + expression
        + " / "
        + perSecond
        + ".0, 'unixepoch'))";
  }

  @Override
  public OpenTransactions openTransactions(Connection connection, Cursor cursor) {
    return cursor == Cursor.ID
        ? OpenTransactions.none(clock.instant())
        : OpenTransactions.unmonitored(clock.instant());
  }

  /**
   * A new row gets the highest ID plus one, so it reuses the ID of a deleted last row. Only a
   * schema change leaves a trace, and {@code schema_version} is shared by the whole database.
   */
  @Override
  public CursorOrigin origin(Connection connection, CursorColumn cursor) {
    return new CursorOrigin(
        Set.of(),
        List.of(),
        cursor.isTable() ? CursorOrigin.Numbering.REUSED : CursorOrigin.Numbering.UNTRACED,
        same ->
            TableIdentity.ofStorage(
                Queries.queryOne(same, "PRAGMA schema_version", row -> row.getString(1))));
  }
}
