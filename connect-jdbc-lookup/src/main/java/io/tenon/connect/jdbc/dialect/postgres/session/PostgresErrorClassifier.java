package io.tenon.connect.jdbc.dialect.postgres.session;

import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Classifies PostgreSQL's errors by SQLState. */
public final class PostgresErrorClassifier implements ErrorClassifier {
  public static final ErrorClassifier INSTANCE = new PostgresErrorClassifier();

  /**
   * The server routines that refuse all writes to prevent wraparound. They report the same SQLState
   * as an oversized row.
   */
  private static final Set<String> WRAPAROUND_GUARDS =
      Set.of("GetNewTransactionId", "GetNewMultiXactId");

  private PostgresErrorClassifier() {}

  @Override
  public Kind classify(SQLException failure) {
    String state = state(failure);
    return switch (state) {
      // A refused login; a sequence that has run out; a fault in our own COPY stream.
      case "08004", "2200H", "22P03", "22P04" -> Kind.MISCONFIGURATION;
      // A standby after a failover; a transaction that timed out; a lock or an object that is not
      // available.
      case "25006", "25P03", "25P04", "55P03", "55006" -> Kind.OUTAGE;
      // A trigger's RAISE or ASSERT; a value too deep to parse; a record with too many fields.
      case "P0001", "P0004", "54001", "54011" -> Kind.BAD_RECORD;
      case "54000" -> WRAPAROUND_GUARDS.contains(routine(failure)) ? Kind.OUTAGE : Kind.BAD_RECORD;
      // A prepared statement whose table has been altered works again on a new connection.
      case "0A000" ->
          routine(failure).equals("RevalidateCachedQuery") ? Kind.OUTAGE : Kind.MISCONFIGURATION;
      default -> kindOfClass(state.substring(0, 2));
    };
  }

  @Override
  public String explain(SQLException failure) {
    ServerErrorMessage server = server(failure);
    String message =
        server == null ? ErrorClassifier.root(failure).getMessage() : server.getMessage();
    if (ErrorClassifier.root(failure).getCause() instanceof IOException network) {
      message += " " + network;
    }
    return message + " (SQLState " + state(failure) + ")";
  }

  @Override
  public String optionAtFault(SQLException failure) {
    return switch (state(failure)) {
      case "28P01", "08004" -> JdbcConnectionOptions.PASSWORD;
      case "28000", "42501" -> JdbcConnectionOptions.USER;
      default -> JdbcConnectionOptions.URL;
    };
  }

  public static String state(SQLException failure) {
    String state = ErrorClassifier.root(failure).getSQLState();
    return state == null || state.length() != 5 ? "99999" : state;
  }

  private static Kind kindOfClass(String stateClass) {
    return switch (stateClass) {
      // Cardinality, data, integrity, and a view's check option.
      case "21", "22", "23", "44" -> Kind.BAD_RECORD;
      // Connection, rollback, resources, operator intervention, and system errors.
      case "08", "40", "53", "57", "58" -> Kind.OUTAGE;
      default -> Kind.MISCONFIGURATION;
    };
  }

  private static String routine(SQLException failure) {
    ServerErrorMessage server = server(failure);
    return server == null ? "" : Objects.toString(server.getRoutine(), "");
  }

  public static @Nullable ServerErrorMessage server(SQLException failure) {
    return ErrorClassifier.root(failure) instanceof PSQLException driver
        ? driver.getServerErrorMessage()
        : null;
  }
}
