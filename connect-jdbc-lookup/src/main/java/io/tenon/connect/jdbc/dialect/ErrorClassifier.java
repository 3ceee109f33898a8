package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.table.Table;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * The one place that classifies a database's errors. It goes by SQLState or server code, and never
 * by the message's text.
 */
public interface ErrorClassifier {
  /** The three kinds of failure. An unknown error is a misconfiguration. */
  enum Kind {
    BAD_RECORD,
    OUTAGE,
    MISCONFIGURATION
  }

  Kind classify(SQLException failure);

  default boolean isOutage(SQLException failure) {
    return classify(failure) == Kind.OUTAGE;
  }

  /** For a caller that handles every other failure itself. An outage must reach the retry loop. */
  default void rethrowIfOutage(SQLException failure) throws SQLException {
    if (isOutage(failure)) {
      throw failure;
    }
  }

  /** The kind of constraint that a bad record has broken. */
  default BadRecordException.Violation violationOf(SQLException failure) {
    return switch (String.valueOf(root(failure).getSQLState())) {
      // H2 has a state of its own for a missing parent.
      case "23001", "23503", "23506" -> BadRecordException.Violation.FOREIGN_KEY;
      case "23505" -> BadRecordException.Violation.UNIQUE_KEY;
      default -> BadRecordException.Violation.OTHER;
    };
  }

  /** A message for the user that contains neither the statement nor the row. */
  String explain(SQLException failure);

  /** The option that most likely caused a failure to connect. */
  String optionAtFault(SQLException failure);

  /** Whether only a bad key can make a lookup's statement fail with this error. */
  default boolean isCausedByKey(SQLException failure) {
    return false;
  }

  /** Unwraps a {@link BatchUpdateException}, which only carries the real error. */
  static SQLException root(SQLException failure) {
    if (failure instanceof BatchUpdateException && failure.getNextException() != null) {
      return failure.getNextException();
    }
    return failure instanceof BatchUpdateException
            && failure.getCause() instanceof SQLException cause
        ? cause
        : failure;
  }

  default ConnectException translate(SQLException failure) {
    return switch (classify(failure)) {
      case BAD_RECORD -> new BadRecordException(explain(failure));
      case OUTAGE -> new OutageException(explain(failure), failure);
      case MISCONFIGURATION -> new MisconfigurationException(explain(failure), failure);
    };
  }

  /** The failure of a lookup whose key the server refused. */
  default BadRecordException invalidJoinKey(SQLException failure) {
    return new BadRecordException("the join key is no value of its column: " + explain(failure));
  }

  /** The failure of a lookup that no key caused. An outage is rethrown instead. */
  default MisconfigurationException unreadable(Table table, SQLException failure)
      throws SQLException {
    rethrowIfOutage(failure);
    return new MisconfigurationException(
        "cannot read " + table.name() + ": " + explain(failure), failure);
  }
}
