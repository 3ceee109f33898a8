package io.tenon.connect.jdbc.mysql;

import io.tenon.connect.jdbc.connection.ConnectionOptions;
import io.tenon.connect.jdbc.dialect.Failures;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Sorts errors by the server's code, since many bad values have the SQLState of no fault in
 * particular.
 */
final class MySqlFailures implements Failures {
  /** A key that its column's character set cannot hold. */
  private static final Set<Integer> OF_KEY = Set.of(1267, 1270, 1271, 3854, 3988);

  private static final Set<Integer> BAD_RECORDS =
      Set.of(
          1118, // The row is too large.
          1265, // A label that the enum lacks.
          1364, // No value and no default.
          1366, // Text in a number, or outside the character set.
          1369, // A view's check option.
          1526, // No partition for the row.
          1644, // A trigger's SIGNAL.
          3819); // A CHECK in MySQL.

  private static final Set<Integer> OUTAGES =
      Set.of(
          3, 1021, 1026, 1030, 1114, // A full disk or table, or a failed write.
          1037, 1038, 1041, 1135, // Out of memory or threads.
          1040, 1203, 1226, // Too many connections or queries.
          1047, 1053, 1927, 4031, // The server is not ready, is stopping, or has ended the session.
          1180, 1412, 3100, 3101, // A commit or a definition that got in the way.
          1205, 1213, 1317, 1969, 3024, // A lock, an interruption or a time-out.
          1290, 1792, 1836); // A read-only server, as after a failover.

  @Override
  public Kind kindOf(SQLException failure) {
    SQLException root = Failures.root(failure);
    String state = Objects.toString(root.getSQLState(), "");
    if (needsTrust(root)) {
      return Kind.MISCONFIGURATION;
    } else if (OUTAGES.contains(root.getErrorCode()) || state.matches("(08|40|70).*")) {
      return Kind.OUTAGE;
    }
    return BAD_RECORDS.contains(root.getErrorCode()) || state.matches("21000|2[23].*|45000")
        ? Kind.BAD_RECORD
        : Kind.MISCONFIGURATION;
  }

  @Override
  public boolean isOfKey(SQLException failure) {
    return OF_KEY.contains(failure.getErrorCode());
  }

  @Override
  public String explain(SQLException failure) {
    SQLException root = Failures.root(failure);
    String advice =
        needsTrust(root)
            ? "; name the server's certificate with sslMode=verify-ca and serverSslCert, or set"
                + " sslMode=trust, which checks no certificate"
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
    return switch (Failures.root(failure).getErrorCode()) {
      case 1045, 1698 -> ConnectionOptions.PASSWORD;
      case 1044, 1142, 1143 -> ConnectionOptions.USER;
      default -> ConnectionOptions.URL;
    };
  }

  /** MySQL's first login of a user needs TLS, or the server's public key. */
  private static boolean needsTrust(SQLException failure) {
    return "S1009".equals(failure.getSQLState())
        || Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .anyMatch(CertificateException.class::isInstance);
  }
}
