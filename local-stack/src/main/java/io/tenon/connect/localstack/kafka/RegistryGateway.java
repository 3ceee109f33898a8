package io.tenon.connect.localstack.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.tenon.connect.localstack.process.Loopback;
import io.tenon.connect.localstack.process.Unchecked;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP proxy in front of the schema registry, like a company's gateway. It can serve TLS, answer
 * in the registry's place, and simulate an outage while the registry keeps its schemas.
 */
public final class RegistryGateway implements AutoCloseable {
  private final SchemaRegistry registry;
  private final @Nullable HttpsConfigurator tls;
  private final int port = Loopback.freePort();
  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile Function<Request, @Nullable Reply> rule = request -> null;
  private @Nullable HttpServer server;

  /**
   * A request that the gateway has received.
   *
   * @param path the part after the API's base path, including the query
   */
  public record Request(
      String method, String path, Map<String, List<String>> headers, String body) {
    /** Returns the header's value, or the empty string if it is absent. */
    public String header(String name) {
      return String.join(",", headers.getOrDefault(name, List.of()));
    }
  }

  /** The gateway's own answer. */
  public record Reply(int status, String body) {}

  public RegistryGateway(SchemaRegistry registry) {
    this(registry, null);
  }

  public RegistryGateway(SchemaRegistry registry, @Nullable HttpsConfigurator tls) {
    this.registry = registry;
    this.tls = tls;
    listen();
  }

  public String url() {
    return (tls == null ? "http://" : "https://") + Loopback.HOST + ":" + port + SchemaRegistry.API;
  }

  /**
   * Sets the rule that answers requests. A request for which the rule returns null is forwarded to
   * the registry.
   */
  public void answer(Function<Request, @Nullable Reply> newRule) {
    rule = newRule;
  }

  public List<Request> requests() {
    return List.copyOf(requests);
  }

  /** Starts listening, on the same port each time. */
  public synchronized void listen() {
    HttpServer opened = Unchecked.call(this::bind);
    opened.createContext("/", this::serve);
    opened.setExecutor(threads);
    opened.start();
    server = opened;
  }

  /** Closes the port, so that connections are refused. */
  public synchronized void stopListening() {
    if (server != null) {
      server.stop(0);
      server = null;
    }
  }

  @Override
  public void close() {
    stopListening();
    threads.shutdownNow();
  }

  private HttpServer bind() throws IOException {
    InetSocketAddress address = new InetSocketAddress(Loopback.address(), port);
    if (tls == null) {
      return HttpServer.create(address, 0);
    }
    HttpsServer secure = HttpsServer.create(address, 0);
    secure.setHttpsConfigurator(tls);
    return secure;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      URI uri = exchange.getRequestURI();
      String path = uri.getRawPath() + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery());
      byte[] body = exchange.getRequestBody().readAllBytes();
      Request request =
          new Request(
              exchange.getRequestMethod(),
              path.replace(SchemaRegistry.API, ""),
              exchange.getRequestHeaders(),
              new String(body, UTF_8));
      requests.add(request);
      Reply reply = rule.apply(request);
      if (reply == null) {
        HttpResponse<byte[]> answer = registry.exchange(request.method, path, body);
        reply = new Reply(answer.statusCode(), new String(answer.body(), UTF_8));
      }
      byte[] bytes = reply.body.getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(reply.status, bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }
}
