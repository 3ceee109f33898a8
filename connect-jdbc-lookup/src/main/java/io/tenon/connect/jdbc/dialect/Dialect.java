package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Temporals;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** Everything that is specific to one kind of database. A dialect is immutable. */
public interface Dialect {
  /**
   * Throws {@link io.tenon.connect.core.config.OptionException} for a URL that the driver would
   * refuse. Unlike the driver's message, this one does not repeat the URL, which may hold a
   * password.
   */
  void checkUrl(String url);

  /** Returns the dialect that honours those parameters of a connection that its driver lacks. */
  default Dialect withParameters(String url, Map<String, Password> properties) {
    return this;
  }

  /**
   * Throws {@link io.tenon.connect.core.config.OptionException} for a parameter that asks for other
   * values than the plugins give. The zone is that of {@code db.timezone}.
   */
  default void checkParameters(String url, Map<String, Password> properties, ZoneId zone) {}

  /** Opens a connection. The user's properties override the dialect's own where that is safe. */
  Connection connect(String url, Properties properties, Duration connectTimeout)
      throws SQLException;

  /** Makes a new session independent of the JVM's time zone, and sets its statement timeout. */
  void setUp(Connection connection, ZoneId zone, Duration timeout) throws SQLException;

  ErrorClassifier errorClassifier();

  /** Creates the statements of one sink task, which keep state for that task. */
  SinkStatements sinkStatements(
      Temporals temporals, RoundingMode rounding, Duration timeout, Clock clock);

  /** Empty if the database cannot tell what a session waits for. */
  default Optional<SessionInspector> sessionInspector() {
    return Optional.empty();
  }

  Polling polling(Temporals temporals, Duration timeout, Clock clock);

  /** The type of a case-sensitive key column that holds names of up to 255 characters. */
  default String nameType() {
    return "VARCHAR(255)";
  }

  /** The clause that must end a CREATE TABLE for the table to support transactions. */
  default String transactionalTable() {
    return "";
  }

  /** Describes the table to be read, or returns null if there is none. */
  @Nullable ReadableTable readableTable(Connection connection, TableName name, Temporals temporals)
      throws SQLException;

  /** Describes a query's result as if it were a table. */
  ReadableTable readableQuery(Connection connection, String query, Temporals temporals)
      throws SQLException;
}
