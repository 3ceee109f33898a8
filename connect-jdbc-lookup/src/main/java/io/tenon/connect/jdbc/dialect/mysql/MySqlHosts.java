package io.tenon.connect.jdbc.dialect.mysql;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.export.HaMode;

/**
 * Chooses one of a URL's hosts instead of leaving that to the driver, so that a connection stays
 * one session on one server for its whole life.
 *
 * <p>The driver's own failover silently opens a new session, which lacks the settings of the old
 * one. Its transaction replay also ignores update counts, and a sink relies on those to learn that
 * another task has moved its offsets.
 */
final class MySqlHosts {
  private final Configuration url;
  private final MySqlTls tls;
  private final ErrorClassifier classifier;

  MySqlHosts(Configuration url, MySqlTls tls, ErrorClassifier classifier) {
    this.url = url;
    this.tls = tls;
    this.classifier = classifier;
  }

  /**
   * Aurora marks its readers with {@code innodb_read_only}. In MariaDB 12, {@code read_only} is a
   * word and not a number.
   */
  static boolean isReadOnly(Connection connection) throws SQLException {
    return Queries.queryOne(
        connection,
        "SELECT @@read_only, @@innodb_read_only",
        row -> !(row.getString(1) + row.getString(2)).matches("(?i)(0|off)+"));
  }

  /**
   * Connects to the first host that is not read-only, or else to the first host that answers. So a
   * former primary that has come back as a replica does not hide the new primary.
   */
  Connection connect() throws SQLException {
    List<HostAddress> hosts = candidates();
    if (hosts.size() == 1) {
      return open(hosts.get(0));
    }
    List<HostAddress> readOnly = new ArrayList<>();
    Map<HostAddress, SQLException> errors = new LinkedHashMap<>();
    for (HostAddress host : hosts) {
      try {
        Connection connection = open(host);
        if (keepIfWritable(connection)) {
          return connection;
        }
        readOnly.add(host);
      } catch (SQLException e) {
        errors.put(host, e);
      }
    }
    for (HostAddress host : readOnly) {
      try {
        return open(host);
      } catch (SQLException e) {
        errors.put(host, e);
      }
    }
    throw combinedFailure(errors);
  }

  /**
   * A host that the URL calls a replica is never used, because it may not have {@code read_only}
   * set.
   */
  private List<HostAddress> candidates() {
    List<HostAddress> hosts = new ArrayList<>(url.addresses());
    if (url.haMode() != HaMode.NONE) {
      hosts.removeIf(host -> !host.primary);
    }
    if (url.haMode() == HaMode.LOADBALANCE) {
      Collections.shuffle(hosts);
    }
    return hosts;
  }

  private Connection open(HostAddress host) throws SQLException {
    return tls.connect(
        host,
        url.toBuilder()
            .haMode(HaMode.NONE)
            .addresses(host)
            .transactionReplay(false)
            .permitRedirect(false));
  }

  private boolean keepIfWritable(Connection connection) throws SQLException {
    boolean writable = false;
    try {
      connection.setNetworkTimeout(Runnable::run, url.connectTimeout());
      writable = !isReadOnly(connection);
      return writable;
    } finally {
      if (!writable) {
        connection.close();
      }
    }
  }

  /**
   * An outage of any host makes the whole failure an outage. That host may be the primary, so the
   * errors of the other hosts prove nothing.
   */
  private SQLException combinedFailure(Map<HostAddress, SQLException> errors) {
    if (errors.isEmpty()) {
      return new SQLException("the URL names no primary host", "42000");
    }
    SQLException decisive =
        errors.values().stream()
            .filter(classifier::isOutage)
            .findFirst()
            .orElse(errors.values().iterator().next());
    String reasons =
        errors.entrySet().stream()
            .map(error -> error.getKey() + ": " + error.getValue().getMessage())
            .collect(joining("; "));
    return new SQLException(reasons, decisive.getSQLState(), decisive.getErrorCode(), decisive);
  }
}
