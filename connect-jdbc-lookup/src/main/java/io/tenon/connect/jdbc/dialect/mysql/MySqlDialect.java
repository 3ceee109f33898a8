package io.tenon.connect.jdbc.dialect.mysql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import io.tenon.connect.jdbc.dialect.SessionInspector;
import io.tenon.connect.jdbc.dialect.base.BaseDialect;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.common.config.types.Password;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.client.ColumnDecoder;

/** The dialect of MySQL and MariaDB. */
public final class MySqlDialect implements BaseDialect {
  private static final ErrorClassifier CLASSIFIER = new MySqlErrorClassifier();

  /**
   * The statements rely on these parameters. They go last in the URL, because the driver uses a
   * parameter's last value.
   */
  private static final String FIXED =
      "useAffectedRows=false&useBulkStmts=false&useBulkStmtsForInserts=false&useServerPrepStmts=false&tinyInt1isBit=false&yearIsDateType=false"
          + "&useMysqlMetadata=false&useCatalogTerm=Catalog&dumpQueriesOnException=false&allowLocalInfile=false&autocommit=true"
          + "&pureLocalDateTime=true";

  /**
   * Connector/J's name for the default TLS mode. It is removed, because MariaDB's driver would
   * refuse it.
   */
  private static final String PREFERRED = "(?i)" + MySqlTls.MODE + "=PREFERRED";

  /** The parameters that do not reach the driver. */
  private static final String WITHHELD =
      "(" + PREFERRED + "|" + ConnectorJParameters.OF_ZONES + ")";

  private final DialectParts parts;

  public MySqlDialect() {
    this(ZeroDates.EXCEPTION);
  }

  private MySqlDialect(ZeroDates zeroDates) {
    parts =
        new DialectParts(
            new MySqlCatalog(), new MySqlTypes(zeroDates), new MySqlSender(CLASSIFIER), CLASSIFIER);
  }

  @Override
  public DialectParts parts() {
    return parts;
  }

  @Override
  public Dialect withParameters(String url, Map<String, Password> properties) {
    return new MySqlDialect(new ConnectorJParameters(url, properties).zeroDates());
  }

  @Override
  public void checkParameters(String url, Map<String, Password> properties, ZoneId zone) {
    new ConnectorJParameters(url, properties).check(zone);
  }

  @Override
  public void checkUrl(String url) {
    try {
      if (!url.split("\\?", 2)[0].contains("@") && Configuration.parse(driverUrl(url)) != null) {
        return;
      }
    } catch (SQLException repeatsTheUrl) {
      throw malformed();
    }
    throw malformed();
  }

  @Override
  public Connection connect(String url, Properties properties, Duration connectTimeout)
      throws SQLException {
    Properties all = new Properties();
    all.put("connectTimeout", Long.toString(connectTimeout.toMillis()));
    all.put("connectionAttributes", "program_name:tenon-connect");
    all.putAll(properties);
    all.entrySet().removeIf(property -> property.toString().matches(WITHHELD));
    // Parsing adds the URL's parameters to the properties.
    Configuration parsed = requireNonNull(Configuration.parse(driverUrl(url), all));
    return new MySqlHosts(parsed, MySqlTls.of(parsed, all), CLASSIFIER).connect();
  }

  /**
   * TIMESTAMP values are sent and read in UTC. Without the two SQL modes, the server would truncate
   * values, and would replace a key of 0 with the next AUTO_INCREMENT number.
   */
  @Override
  public void setUp(Connection connection, ZoneId zone, Duration timeout) throws SQLException {
    long seconds = Math.max(1, timeout.toSeconds());
    Queries.execute(
        connection,
        "SET time_zone = '+00:00', sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''),"
            + " 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO'), innodb_lock_wait_timeout = "
            + seconds
            + ", lock_wait_timeout = "
            + seconds
            + (MySqlTypes.isMariaDb(connection.getMetaData())
                ? ", idle_transaction_timeout = "
                    + (seconds + 1)
                    + ", max_statement_time = "
                    + timeout.toMillis() / 1000.0
                : ", wait_timeout = "
                    + (seconds + 1)
                    + ", max_execution_time = "
                    + timeout.toMillis()));
  }

  /** The driver fails in the middle of a result whose type it does not know. */
  @Override
  public ReadableTable readableQuery(Connection connection, String query, Temporals temporals)
      throws SQLException {
    try {
      return BaseDialect.super.readableQuery(connection, query, temporals);
    } catch (NullPointerException e) {
      if (Stream.of(e.getStackTrace())
          .noneMatch(frame -> frame.getClassName().equals(ColumnDecoder.class.getName()))) {
        throw e;
      }
      connection.abort(Runnable::run);
      throw new MisconfigurationException(
          "the driver cannot read a VECTOR of a query; select it through VECTOR_TO_STRING", e);
    }
  }

  @Override
  public Optional<SessionInspector> sessionInspector() {
    return Optional.of(new MySqlSessionInspector(CLASSIFIER));
  }

  @Override
  public Polling polling(Temporals temporals, Duration timeout, Clock clock) {
    return new MySqlPolling();
  }

  @Override
  public String nameType() {
    return "VARCHAR(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";
  }

  @Override
  public String transactionalTable() {
    return " ENGINE = InnoDB";
  }

  private static String driverUrl(String url) {
    return url.replaceFirst("^jdbc:mysql:", "jdbc:mariadb:")
            .replaceAll("(?<=[?&])" + WITHHELD + "(&|$)", "")
        + (url.contains("?") ? "&" : "?")
        + FIXED;
  }

  private static OptionException malformed() {
    return new OptionException(
        JdbcConnectionOptions.URL,
        "expected jdbc:mysql://host:port/database, with any parameters that MariaDB's driver takes"
            + " after a ?, and the login in connection.user and connection.password");
  }
}
