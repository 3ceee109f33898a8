package io.tenon.connect.jdbc.dialect.mysql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;

/**
 * Classifies errors mostly by the server's error code, because many bad values have only the
 * generic SQLState HY000.
 */
final class MySqlErrorClassifier implements ErrorClassifier {
  /** The errors for a key that its column's character set cannot represent. */
  private static final Set<Integer> KEY_ERRORS = Set.of(1267, 1270, 1271, 3854, 3988);

  private static final Set<Integer> BAD_RECORDS =
      Set.of(
          1118, // The row is too large.
          1265, // A label that the enum lacks.
          1364, // No value and no default.
          1366, // Text in a number, or outside the character set.
          1369, // A view's check option.
          1526, // No partition for the row.
          1644, // A trigger's SIGNAL.
          3643, // A geometry has another SRID than its column.
          3819); // A CHECK in MySQL.

  private static final Set<Integer> OUTAGES =
      Set.of(
          3, 1021, 1026, 1030, 1114, // A full disk or table, or a failed write.
          1037, 1038, 1041, 1135, // Out of memory or threads.
          1040, 1203, 1226, // Too many connections or queries.
          1047, 1053, 1927, 4031, // The server is not ready, is stopping, or has ended the session.
          3032, 3168, 3169, // The server is offline or unavailable, or has killed the session.
          1297, 1637, // A storage engine's transient fault, or too many transactions.
          1020, 1180, 1181, 1412, 3100, 3101, // A conflict with a commit or with DDL.
          1205, 1213, 1317, 1969, 3024, // A lock, an interruption or a timeout.
          1015, 1036, 1290, 1792, 1836, 1874, // A read-only server, as after a failover.
          3796, 3797, 3798, 4094, // A replication group that is changing its members or primary.
          2002, 2003, 2006, 2013, 2055, // A router reports that it cannot reach the server.
          1815, // MaxScale has no server for a new session.
          9001, 9002, 9004); // ProxySQL has no server.

  @Override
  public Kind classify(SQLException failure) {
    SQLException root = ErrorClassifier.root(failure);
    String state = Objects.toString(root.getSQLState(), "");
    if (needsTrust(root)) {
      return Kind.MISCONFIGURATION;
    } else if (state.matches("21000|2[23].*|45000")) {
      // The SQLState is checked before the code, because a trigger's SIGNAL may choose any code.
      return Kind.BAD_RECORD;
    } else if (OUTAGES.contains(root.getErrorCode()) || state.matches("(08|40|70).*")) {
      return Kind.OUTAGE;
    }
    return BAD_RECORDS.contains(root.getErrorCode()) ? Kind.BAD_RECORD : Kind.MISCONFIGURATION;
  }

  @Override
  public BadRecordException.Violation violationOf(SQLException failure) {
    return switch (ErrorClassifier.root(failure).getErrorCode()) {
      case 1216, 1217, 1451, 1452 -> BadRecordException.Violation.FOREIGN_KEY;
      case 1062, 1586 -> BadRecordException.Violation.UNIQUE_KEY;
      default -> BadRecordException.Violation.OTHER;
    };
  }

  @Override
  public boolean isCausedByKey(SQLException failure) {
    return KEY_ERRORS.contains(failure.getErrorCode());
  }

  @Override
  public String explain(SQLException failure) {
    SQLException root = ErrorClassifier.root(failure);
    String advice =
        needsTrust(root)
            ? "; name the server's certificate with sslMode=verify-ca and serverSslCert, or set"
                + " sslMode=trust, which checks no certificate"
            : hasCause(root, SSLHandshakeException.class)
                ? "; if the server's TLS is too old for Java, set sslMode=disable"
                : "";
    return String.valueOf(root.getMessage()).replaceFirst("^\\(conn=\\d+\\) ", "")
        + " (code "
        + root.getErrorCode()
        + ", SQLState "
        + root.getSQLState()
        + ")"
        + advice;
  }

  @Override
  public String optionAtFault(SQLException failure) {
    return switch (ErrorClassifier.root(failure).getErrorCode()) {
      case 1045, 1698 -> JdbcConnectionOptions.PASSWORD;
      case 1044, 1142, 1143 -> JdbcConnectionOptions.USER;
      default -> JdbcConnectionOptions.URL;
    };
  }

  /**
   * Whether the login failed for lack of trust in the server: its certificate was refused, or a
   * user's first login to MySQL had neither TLS nor the server's public key.
   */
  private static boolean needsTrust(SQLException failure) {
    return "S1009".equals(failure.getSQLState()) || hasCause(failure, CertificateException.class);
  }

  private static boolean hasCause(Throwable failure, Class<? extends Throwable> kind) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(kind::isInstance);
  }
}
