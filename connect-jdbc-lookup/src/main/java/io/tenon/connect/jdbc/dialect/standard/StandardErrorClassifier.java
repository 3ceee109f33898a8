package io.tenon.connect.jdbc.dialect.standard;

import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.Objects;

/** Classifies errors by the standard SQLState classes, and by JDBC's exception classes. */
final class StandardErrorClassifier implements ErrorClassifier {
  @Override
  public Kind classify(SQLException failure) {
    SQLException root = ErrorClassifier.root(failure);
    if (state(root).matches("(21|22|23|44).*")) {
      return Kind.BAD_RECORD;
    }
    boolean isTransient =
        root instanceof SQLTransientException
            || root instanceof SQLRecoverableException
            || root instanceof SQLNonTransientConnectionException;
    return !isLogin(root) && (isTransient || state(root).matches("(08|40).*"))
        ? Kind.OUTAGE
        : Kind.MISCONFIGURATION;
  }

  /** Keeps only the message's first line, because drivers put the statement on a later line. */
  @Override
  public String explain(SQLException failure) {
    SQLException root = ErrorClassifier.root(failure);
    return scrubbed(String.valueOf(root.getMessage()).lines().findFirst().orElse(""))
        + " (SQLState "
        + state(root)
        + ")";
  }

  @Override
  public String optionAtFault(SQLException failure) {
    return isLogin(failure)
        ? JdbcConnectionOptions.PASSWORD
        : state(failure).equals("42501") ? JdbcConnectionOptions.USER : JdbcConnectionOptions.URL;
  }

  /**
   * Copies a failure to connect without the URL, so that its stack trace is safe to show. The copy
   * is classified as the original is.
   */
  SQLException withoutUrl(SQLException failure, String url) {
    String message = scrubbed(String.valueOf(failure.getMessage()).replace(url, "the URL"));
    SQLException copy =
        classify(failure) == Kind.OUTAGE
            ? new SQLTransientException(message, failure.getSQLState(), failure.getErrorCode())
            : new SQLException(message, failure.getSQLState(), failure.getErrorCode());
    copy.setStackTrace(failure.getStackTrace());
    return copy;
  }

  /** Drivers may repeat a URL with its password. */
  private static String scrubbed(String message) {
    return message.replaceAll("jdbc:\\S+", "the URL");
  }

  private static boolean isLogin(SQLException failure) {
    return state(failure).startsWith("28") || state(failure).equals("08004");
  }

  private static String state(SQLException failure) {
    return Objects.toString(failure.getSQLState(), "");
  }
}
