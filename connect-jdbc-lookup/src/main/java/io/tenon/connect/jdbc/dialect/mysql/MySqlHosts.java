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
 * Chooses among the hosts of a URL in the driver's place, so that a connection is one session on
 * one server for all its life.
 *
 * <p>The driver's own fail-over opens a new session behind the caller's back, without the settings
 * that were made in the old one. Its replay of a transaction also ignores how many rows each
 * statement changed, which is how a sink learns that another task has moved its offsets.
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

  /** Aurora marks its readers with the second variable. In MariaDB 12 the first one is a word. */
  static boolean isReadOnly(Connection connection) throws SQLException {
    return Queries.queryOne(
        connection,
        "SELECT @@read_only, @@innodb_read_only",
        row -> !(row.getString(1) + row.getString(2)).matches("(?i)(0|off)+"));
  }

  /**
   * Connects to the first host that is not read-only, or else to the first that answers. A former
   * primary that has come back as a replica thus hides no new one.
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

  /** A host that the URL calls a replica is never used: it may lack {@code read_only}. */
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

  /** While any host is away it may be the primary, so the others' refusals settle nothing. */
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
