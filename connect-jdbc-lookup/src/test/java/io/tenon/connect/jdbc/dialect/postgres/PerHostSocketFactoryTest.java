package io.tenon.connect.jdbc.dialect.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** A host gets its own time to answer, however little of it the driver has left. */
class PerHostSocketFactoryTest {
  @Test
  void hostThatDoesNotAnswerGetsTheWholeTimeout() throws Exception {
    Properties properties = new Properties();
    properties.put("connectTimeout", "1");
    PerHostSocketFactory factory = new PerHostSocketFactory(properties);
    List<Socket> sockets = new ArrayList<>();

    // A server that accepts nothing stops answering once its queue is full.
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      long start = System.nanoTime();
      assertThatThrownBy(
              () -> {
                while (sockets.size() < 100) {
                  sockets.add(0, factory.createSocket());
                  sockets.get(0).connect(server.getLocalSocketAddress(), 1);
                }
              })
          .isInstanceOf(SocketTimeoutException.class);

      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(900));
    } finally {
      for (Socket socket : sockets) {
        socket.close();
      }
    }
  }
}
