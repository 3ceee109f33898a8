package io.tenon.connect.jdbc.sqlite;

import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.Polling;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;

/** SQLite has one writer at a time, so its numbers commit in order. */
record SqlitePolling(Temporals temporals) implements Polling {
  private static final String FORMAT = "strftime('%Y-%m-%d %H:%M:%f', ";

  /** A stored time is a number, or text in any of several spellings. */
  @Override
  public String time(String expression) {
    if (expression.equals("?")) {
      return FORMAT + "?)";
    }
    long perSecond = Duration.ofSeconds(1).dividedBy(temporals.epochUnit().getDuration());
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
  public List<String> caveats(Connection connection, Cursor cursor) {
    return cursor == Cursor.ID ? List.of() : List.of(UNWATCHED);
  }
}
