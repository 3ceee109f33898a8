package io.tenon.connect.jdbc.dialect.sqlite;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import java.sql.SQLException;
import org.sqlite.SQLiteException;

/** Classifies errors by SQLite's primary result code. */
final class SqliteErrorClassifier implements ErrorClassifier {
  private static final int TOO_BIG = 18;

  @Override
  public Kind classify(SQLException failure) {
    return switch (code(failure)) {
      // TOOBIG, CONSTRAINT, MISMATCH.
      case TOO_BIG, 19, 20 -> Kind.BAD_RECORD;
      // BUSY, LOCKED, NOMEM, INTERRUPT, IOERR, FULL, PROTOCOL, SCHEMA.
      case 5, 6, 7, 9, 10, 13, 15, 17 -> Kind.OUTAGE;
      default -> Kind.MISCONFIGURATION;
    };
  }

  @Override
  public BadRecordException.Violation violationOf(SQLException failure) {
    if (!(ErrorClassifier.root(failure) instanceof SQLiteException sqlite)) {
      return BadRecordException.Violation.OTHER;
    }
    return switch (sqlite.getResultCode()) {
      case SQLITE_CONSTRAINT_FOREIGNKEY -> BadRecordException.Violation.FOREIGN_KEY;
      case SQLITE_CONSTRAINT_UNIQUE -> BadRecordException.Violation.UNIQUE_KEY;
      default -> BadRecordException.Violation.OTHER;
    };
  }

  @Override
  public String explain(SQLException failure) {
    return code(failure) == TOO_BIG
        ? "a value is too large, or a sum overflows"
        : String.valueOf(failure.getMessage());
  }

  @Override
  public String optionAtFault(SQLException failure) {
    return JdbcConnectionOptions.URL;
  }

  private static int code(SQLException failure) {
    return failure.getErrorCode() & 0xff;
  }
}
