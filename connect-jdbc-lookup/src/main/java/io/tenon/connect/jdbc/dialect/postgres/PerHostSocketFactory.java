package io.tenon.connect.jdbc.dialect.postgres;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.Properties;
import javax.net.SocketFactory;
import org.postgresql.PGProperty;

/**
 * Gives each host of a URL the whole of {@code connectTimeout}. The driver spends that time once
 * for all hosts, so after a silent one it would give the next a millisecond to answer. The class is
 * public because the driver creates it by name.
 */
public final class PerHostSocketFactory extends SocketFactory {
  private final int timeoutMs;

  /** The driver passes the connection's properties, with those of its URL. */
  public PerHostSocketFactory(Properties properties) throws java.sql.SQLException {
    timeoutMs =
        (int) Math.min(Integer.MAX_VALUE, 1000L * PGProperty.CONNECT_TIMEOUT.getInt(properties));
  }

  /** This is the only form that the driver calls. */
  @Override
  public Socket createSocket() {
    return new Socket() {
      @Override
      public void connect(SocketAddress endpoint, int remainingMs) throws IOException {
        super.connect(endpoint, timeoutMs);
      }
    };
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return getDefault().createSocket(host, port);
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return getDefault().createSocket(host, port);
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return getDefault().createSocket(host, port, local, localPort);
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return getDefault().createSocket(host, port, local, localPort);
  }
}
