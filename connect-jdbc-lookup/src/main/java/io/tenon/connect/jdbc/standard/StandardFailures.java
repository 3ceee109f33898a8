package io.tenon.connect.jdbc.standard;

import io.tenon.connect.jdbc.connection.ConnectionOptions;
import io.tenon.connect.jdbc.dialect.Failures;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.Objects;

/** Sorts errors by the standard's classes of SQLState, and JDBC's classes of exception. */
final class StandardFailures implements Failures {
  @Override
  public Kind kindOf(SQLException failure) {
    SQLException root = Failures.root(failure);
    if (state(root).matches("(21|22|23|44).*")) {
      return Kind.BAD_RECORD;
    }
    boolean passing =
        root instanceof SQLTransientException
            || root instanceof SQLRecoverableException
            || root instanceof SQLNonTransientConnectionException;
    return !isLogin(root) && (passing || state(root).matches("(08|40).*"))
        ? Kind.OUTAGE
        : Kind.MISCONFIGURATION;
  }

  /** Drivers put the statement on a line of its own, and may repeat a URL with its password. */
  @Override
  public String explain(SQLException failure) {
    SQLException root = Failures.root(failure);
    return String.valueOf(root.getMessage())
            .lines()
            .findFirst()
            .orElse("")
            .replaceAll("jdbc:\\S+", "the URL")
        + " (SQLState "
        + state(root)
        + ")";
  }

  @Override
  public String optionAtFault(SQLException failure) {
    return isLogin(failure)
        ? ConnectionOptions.PASSWORD
        : state(failure).equals("42501") ? ConnectionOptions.USER : ConnectionOptions.URL;
  }

  private static boolean isLogin(SQLException failure) {
    return state(failure).startsWith("28") || state(failure).equals("08004");
  }

  private static String state(SQLException failure) {
    return Objects.toString(failure.getSQLState(), "");
  }
}
