package io.tenon.connect.jdbc.dialect.mysql;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.export.SslMode;

/** Whether a login uses TLS. It adds Connector/J's default, PREFERRED, which the driver lacks. */
enum MySqlTls {
  /** The driver's own parameters decide. */
  STATED,
  /** TLS that checks no certificate, or none if the server offers none. */
  PREFERRED,
  /** TLS that checks no certificate. */
  REQUIRED,
  /** TLS that checks the certificate against the one that the user has named. */
  VERIFY_CA;

  static final String MODE = "sslMode";

  /**
   * A server counts each login that is broken off for its lack of TLS, and blocks the client's host
   * after {@code max_connect_errors} of them with no successful login between. So a server is asked
   * only once a minute.
   */
  private static final Cache<String, Boolean> WITHOUT_TLS =
      Caffeine.newBuilder()
          .expireAfterWrite(Duration.ofMinutes(1))
          .maximumSize(1_000)
          .executor(Runnable::run)
          .build();

  /** The parameters are the URL's and the properties together, without a mode of PREFERRED. */
  static MySqlTls of(Configuration url, Properties parameters) {
    Map<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    parameters.forEach((name, value) -> given.put(name.toString(), value.toString()));
    if (url.sslMode() != SslMode.DISABLE
        || !given.getOrDefault(MODE, "").isEmpty()
        || given.getOrDefault("useSSL", "").matches("(?i)false|0|no")) {
      return STATED;
    } else if (url.serverSslCert() != null || url.trustStore() != null) {
      return VERIFY_CA;
    } else if (given.getOrDefault("requireSSL", "").matches("(?i)true|1|yes")) {
      return REQUIRED;
    }
    // A pinned key keeps the password from an impostor, which unchecked TLS would hand it to.
    return url.serverRsaPublicKeyFile() != null ? STATED : PREFERRED;
  }

  /** The configuration has this one host. A mode in the host's own address comes first. */
  Connection connect(HostAddress host, Configuration.Builder configuration) throws SQLException {
    boolean isLocal = host.localSocket != null || host.pipe != null;
    if (this == STATED || host.sslMode != null || (this == PREFERRED && isLocal)) {
      return Driver.connect(configuration.build());
    } else if (this != PREFERRED) {
      return connect(configuration, this == REQUIRED ? SslMode.TRUST : SslMode.VERIFY_CA);
    }
    if (WITHOUT_TLS.getIfPresent(host.toString()) == null) {
      try {
        return connect(configuration, SslMode.TRUST);
      } catch (SQLException e) {
        if (!isNotOffered(e)) {
          throw e;
        }
        WITHOUT_TLS.put(host.toString(), true);
      }
    }
    return connect(configuration, SslMode.DISABLE);
  }

  /**
   * The driver gives up by itself when the server's greeting lacks TLS. A network's failure has a
   * cause, and a server's refusal has a code.
   */
  private static boolean isNotOffered(SQLException failure) {
    return "08000".equals(failure.getSQLState())
        && failure.getErrorCode() < 0
        && failure.getCause() == null;
  }

  private static Connection connect(Configuration.Builder configuration, SslMode mode)
      throws SQLException {
    return Driver.connect(configuration.sslMode(mode.name()).build());
  }
}
