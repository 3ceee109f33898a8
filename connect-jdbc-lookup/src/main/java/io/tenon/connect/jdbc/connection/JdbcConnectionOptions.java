package io.tenon.connect.jdbc.connection;

import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.types.Password;

/**
 * Every option that affects a session. Plugins with equal options can share a pool.
 *
 * @param properties the driver's properties, including the user and password. Any of them may be a
 *     secret
 */
public record JdbcConnectionOptions(
    Password url,
    Map<String, Password> properties,
    Duration timeout,
    Temporals temporals,
    String dialectName) {
  public static final String DIALECT = "dialect.name";

  public static final String URL = "connection.url";
  public static final String USER = "connection.user";
  public static final String PASSWORD = "connection.password";

  static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

  /**
   * Long enough to try several unresponsive hosts, and shorter than the timeout of a worker's REST
   * request.
   */
  private static final Duration LOGIN_LIMIT = Duration.ofMinutes(1);

  private static final String PREFIX = "connection.";
  private static final String TIMEOUT = "query.timeout.ms";

  public static void define(ConfigDef definition) {
    OptionGroup group =
        new OptionGroup(definition, "Connection")
            .required(
                URL,
                ConfigDef.Type.PASSWORD,
                new ConfigDef.NonNullValidator(),
                "As in `jdbc:postgresql://host:5432/database`; see [Databases](databases.md). Any"
                    + " other `connection.X` reaches the driver as its property `X`.")
            .optional(
                DIALECT,
                ConfigDef.Type.STRING,
                "",
                "The URL chooses the dialect, and this is checked against it.")
            .optional(USER, ConfigDef.Type.STRING, null, "The user to log in as.")
            .optional(PASSWORD, ConfigDef.Type.PASSWORD, null, "That user's password.")
            .optional(
                TIMEOUT,
                ConfigDef.Type.INT,
                60_000,
                ConfigDef.Range.atLeast(100),
                "The longest that one transaction or lookup may take before it counts as an"
                    + " outage.");
    Temporals.define(group);
  }

  public static JdbcConnectionOptions of(AbstractConfig config) {
    Map<String, Password> properties = new HashMap<>();
    config
        .originalsWithPrefix(PREFIX)
        .forEach(
            (name, value) -> {
              if (value != null && !List.of("url", "attempts", "backoff.ms").contains(name)) {
                properties.put(
                    name,
                    value instanceof Password secret
                        ? secret
                        : new Password(value.toString().strip()));
              }
            });
    return new JdbcConnectionOptions(
        config.getPassword(URL),
        Map.copyOf(properties),
        Duration.ofMillis(config.getInt(TIMEOUT)),
        Temporals.of(config),
        config.getString(DIALECT));
  }

  /** Connects outside any pool and without retries, for a request that a user is waiting on. */
  public Connection connectOnce(Dialect dialect) throws SQLException {
    return new SessionDataSource(this, dialect, CONNECT_TIMEOUT.multipliedBy(2)).open();
  }

  Connection connect(Dialect dialect) throws SQLException {
    Properties all = new Properties();
    properties.forEach((name, value) -> all.put(name, value.value()));
    return LoginTimeout.within(
        LOGIN_LIMIT, () -> dialect.connect(url.value(), all, CONNECT_TIMEOUT));
  }
}
