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

/**
 * Decides whether a login uses TLS. It adds Connector/J's default mode, PREFERRED, which MariaDB's
 * driver lacks.
 */
enum MySqlTls {
  /** The driver's own parameters decide. */
  STATED,
  /** TLS with no certificate check, or no TLS if the server does not offer it. */
  PREFERRED,
  /** TLS with no certificate check. */
  REQUIRED,
  /** TLS that checks the certificate against the one that the user has named. */
  VERIFY_CA;

  static final String MODE = "sslMode";

  /**
   * The hosts that recently offered no TLS. A server counts each login that is abandoned for lack
   * of TLS, and blocks the client's host after {@code max_connect_errors} of them in a row. So TLS
   * is tried on such a server only once a minute.
   */
  private static final Cache<String, Boolean> WITHOUT_TLS =
      Caffeine.newBuilder()
          .expireAfterWrite(Duration.ofMinutes(1))
          .maximumSize(1_000)
          .executor(Runnable::run)
          .build();

  /**
   * {@code parameters} holds the URL's parameters and the properties, with any mode of PREFERRED
   * removed.
   */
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
    // A pinned RSA key keeps the password from an impostor. TLS with no certificate check would
    // give it to the impostor.
    return url.serverRsaPublicKeyFile() != null ? STATED : PREFERRED;
  }

  /**
   * Connects to one host, which must be the configuration's only host. A TLS mode in the host's own
   * address takes precedence.
   */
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
   * The driver abandons the login itself if the server's greeting offers no TLS. That error has no
   * cause, unlike a network failure, and no error code, unlike a refusal by the server.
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
