package io.tenon.connect.jdbc.dialect.standard;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.base.BaseDialect;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Properties;
import java.util.ServiceLoader;

/** The dialect of any database that is known only through JDBC's metadata. */
public final class StandardDialect implements BaseDialect {
  private static final StandardErrorClassifier CLASSIFIER = new StandardErrorClassifier();
  private static final DialectParts PARTS =
      new DialectParts(
          new StandardCatalog(), new StandardTypes(), new MergeSender(CLASSIFIER), CLASSIFIER);

  @Override
  public DialectParts parts() {
    return PARTS;
  }

  @Override
  public void checkUrl(String url) {
    driverFor(url);
  }

  @Override
  public Connection connect(String url, Properties properties, Duration connectTimeout)
      throws SQLException {
    try {
      return requireNonNull(driverFor(url).connect(url, properties));
    } catch (SQLException e) {
      throw CLASSIFIER.withoutUrl(e, url);
    }
  }

  /**
   * Standard SQL sets neither a time zone nor a timeout here. The pool aborts a connection that
   * takes too long.
   */
  @Override
  public void setUp(Connection connection, ZoneId zone, Duration timeout) {}

  /**
   * No limit clause is written, because its syntax varies among databases. The source also sets the
   * statement's maximum number of rows.
   */
  @Override
  public Polling polling(Temporals temporals, Duration timeout, Clock clock) {
    return new Polling() {
      @Override
      public OpenTransactions openTransactions(Connection connection, Cursor cursor) {
        return OpenTransactions.unmonitored(clock.instant());
      }

      @Override
      public String limit(int rows) {
        return "";
      }

      @Override
      public String longTextType() {
        return "CLOB";
      }
    };
  }

  /** {@code DriverManager} would not find a driver in a plugin's folder. */
  private static Driver driverFor(String url) {
    return ServiceLoader.load(Driver.class, StandardDialect.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .filter(driver -> accepts(driver, url))
        .findFirst()
        .orElseThrow(
            () ->
                new OptionException(
                    JdbcConnectionOptions.URL,
                    "no driver takes it; put the database's JDBC driver in the plugin's lib folder,"
                        + " and restart the worker"));
  }

  private static boolean accepts(Driver driver, String url) {
    try {
      return driver.acceptsURL(url);
    } catch (SQLException e) {
      return false;
    }
  }
}
