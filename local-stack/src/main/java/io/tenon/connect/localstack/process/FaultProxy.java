package io.tenon.connect.localstack.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A TCP proxy in front of a server, which injects network faults. */
public final class FaultProxy implements AutoCloseable {
  private final ServerSocket listener = Unchecked.call(() -> Loopback.listen(0));
  private final List<ProxiedConnection> connections = new CopyOnWriteArrayList<>();
  private final AtomicReference<@Nullable String> lostReplyTrigger = new AtomicReference<>();
  private final AtomicReference<@Nullable String> silenceTrigger = new AtomicReference<>();
  private final AtomicInteger repliesToSpare = new AtomicInteger();
  private final AtomicInteger repliesLost = new AtomicInteger();
  private final AtomicInteger accepted = new AtomicInteger();
  private final int[] serverPorts;
  private volatile Runnable onLostReply = () -> {};

  /** With several ports, the proxy is a balancer that gives connections to each in turn. */
  public FaultProxy(int... serverPorts) {
    this.serverPorts = serverPorts.clone();
    spawn(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** The open connections stop forwarding data, but stay open. New connections work. */
  public void silence() {
    connections.forEach(link -> link.silent = true);
  }

  /** The next connection that sends this ASCII text goes silent, without forwarding the text. */
  public void silenceAt(String request) {
    silenceTrigger.set(request);
  }

  /** Closes the open connections. New connections work. */
  public void cut() {
    connections.forEach(link -> Unchecked.run(link::close));
  }

  /** The next request that holds this ASCII text reaches the server, and its reply is lost. */
  public void loseReplyTo(String request) {
    loseReplyTo(request, 0);
  }

  /** The same, but the first {@code spared} such requests get their replies. */
  public void loseReplyTo(String request, int spared) {
    repliesToSpare.set(spared);
    lostReplyTrigger.set(request);
  }

  /**
   * Sets an action that runs after a reply has been dropped, just before its connection is closed.
   */
  public void onLostReply(Runnable action) {
    onLostReply = action;
  }

  public int connections() {
    return connections.size();
  }

  public long silentConnections() {
    return connections.stream().filter(link -> link.silent).count();
  }

  public int repliesLost() {
    return repliesLost.get();
  }

  private void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      spawn(() -> serve(client));
    }
  }

  private void serve(Socket client) throws IOException {
    int serverPort = serverPorts[accepted.getAndIncrement() % serverPorts.length];
    ProxiedConnection link;
    try {
      link = new ProxiedConnection(client, Loopback.connect(serverPort));
    } catch (IOException serverAway) {
      client.close();
      return;
    }
    connections.add(link);
    spawn(() -> link.pump(link.server, link.client));
    link.pump(link.client, link.server);
  }

  private static void spawn(Unchecked.Action work) {
    // Closing a socket ends its thread with an exception, which is expected.
    Thread thread = new Thread(() -> Unchecked.run(work), "fault-proxy");
    thread.setUncaughtExceptionHandler((ended, failure) -> {});
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    Unchecked.run(listener::close);
    cut();
  }

  private final class ProxiedConnection {
    private final Socket client;
    private final Socket server;
    private volatile boolean silent;
    private volatile boolean losesNextReply;

    ProxiedConnection(Socket client, Socket server) throws IOException {
      this.client = client;
      this.server = server;
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
    }

    void pump(Socket from, Socket to) throws IOException {
      byte[] chunk = new byte[64 * 1024];
      try {
        int length;
        while ((length = from.getInputStream().read(chunk)) >= 0 && !silent) {
          if (from.equals(client)) {
            String request = new String(chunk, 0, length, UTF_8);
            if (fires(silenceTrigger, request)) {
              silent = true;
              return;
            }
            losesNextReply |= !isSpared(request) && fires(lostReplyTrigger, request);
          } else if (losesNextReply) {
            repliesLost.incrementAndGet();
            onLostReply.run();
            return;
          }
          to.getOutputStream().write(chunk, 0, length);
        }
      } finally {
        if (!silent) {
          close();
        }
      }
    }

    private boolean isSpared(String request) {
      String text = lostReplyTrigger.get();
      return text != null && request.contains(text) && repliesToSpare.getAndDecrement() > 0;
    }

    private static boolean fires(AtomicReference<@Nullable String> awaited, String request) {
      String text = awaited.get();
      return text != null && request.contains(text) && awaited.compareAndSet(text, null);
    }

    void close() throws IOException {
      connections.remove(this);
      client.close();
      server.close();
    }
  }
}
