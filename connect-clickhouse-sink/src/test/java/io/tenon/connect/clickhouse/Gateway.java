package io.tenon.connect.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;

/** An HTTP or TLS proxy in front of the server, which can delay or break single requests. */
final class Gateway implements AutoCloseable {
  /** Marks the request that inserts rows. */
  static final String ROWS = "max_insert_block_size=";

  static final String CLAIM = "previous_token";

  /** Also marks the other rows of state that are stored with no condition. */
  static final String FINISH = "done) FORMAT";

  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Queue<Fault> faults = new ConcurrentLinkedQueue<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final HttpServer server;
  private final List<ClickHouse> upstream;
  private final AtomicInteger turns = new AtomicInteger();
  private volatile UnaryOperator<String> statements = UnaryOperator.identity();

  enum Kind {
    /** Waits before it goes on to the server. */
    HOLD,
    /** Reaches the server, and its reply never comes. */
    LOSE_REPLY,
    /** Reaches the server, and the connection is cut. */
    CUT_REPLY,
    /** Only half of its body reaches the server, which then ends in good order. */
    CUT_BODY,
    /** The gateway answers 504 itself. */
    TIME_OUT,
    /** Is acknowledged at once and reaches the server 200 ms later, as on a replica that lags. */
    LAG
  }

  /** What happens to the next request that contains a given text. */
  static final class Fault {
    private final String text;
    private final Kind kind;
    private final CompletableFuture<Void> met = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final CompletableFuture<Void> answered = new CompletableFuture<>();

    private Fault(String text, Kind kind) {
      this.text = text;
      this.kind = kind;
    }

    void await() {
      Await.until("a request with " + text, met::isDone);
    }

    /** Lets a held request go on, and returns when the server has answered it. */
    void release() {
      released.complete(null);
      Await.until("the server's answer", () -> answered.isDone() || !met.isDone());
    }
  }

  Gateway(SSLContext tls) {
    this(tls, List.of(TestServer.SERVER));
  }

  /** Each request goes to the next of the servers. */
  Gateway(SSLContext tls, List<ClickHouse> upstream) {
    this.upstream = upstream;
    InetSocketAddress address = new InetSocketAddress(TestServer.SERVER.host(), 0);
    server =
        Unchecked.call(
            () -> tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0));
    if (server instanceof HttpsServer secure) {
      secure.setHttpsConfigurator(new HttpsConfigurator(tls));
    }
    server.createContext("/", exchange -> Unchecked.run(() -> serve(exchange)));
    server.setExecutor(threads);
    server.start();
  }

  int port() {
    return server.getAddress().getPort();
  }

  /** The option that leads a sink here. */
  String option() {
    return "port=" + port();
  }

  Fault on(String text, Kind kind) {
    Fault fault = new Fault(text, kind);
    faults.add(fault);
    return fault;
  }

  /** From now on, each statement that travels in a request's body is rewritten. */
  Gateway rewriting(UnaryOperator<String> rewrite) {
    statements = rewrite;
    return this;
  }

  /** The decoded URL and the body of each request that contains the text. */
  List<String> requests(String text) {
    return requests.stream().filter(request -> request.contains(text)).toList();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void serve(HttpExchange exchange) throws Exception {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      String query = Objects.toString(exchange.getRequestURI().getRawQuery(), "");
      String request = URLDecoder.decode(query, UTF_8) + " " + new String(body, UTF_8);
      requests.add(request);
      if (!query.contains("RowBinaryWithNamesAndTypes") || !query.contains("INSERT")) {
        body = statements.apply(new String(body, UTF_8)).getBytes(UTF_8);
      }
      Fault fault =
          faults.stream()
              .filter(each -> request.contains(each.text))
              .filter(faults::remove)
              .findFirst()
              .orElse(new Fault("", null));
      if (fault.kind == Kind.HOLD) {
        fault.met.complete(null);
        fault.released.get();
      }
      if (fault.kind == Kind.LAG) {
        exchange.sendResponseHeaders(200, -1);
        Await.pause(Duration.ofMillis(200));
        forward(exchange, query, body);
        return;
      }
      if (fault.kind == Kind.TIME_OUT) {
        fault.met.complete(null);
        fault.answered.complete(null);
        exchange.sendResponseHeaders(504, -1);
        return;
      }
      HttpResponse<byte[]> response =
          forward(
              exchange,
              query,
              fault.kind == Kind.CUT_BODY ? Arrays.copyOf(body, body.length / 2) : body);
      fault.answered.complete(null);
      fault.met.complete(null);
      if (fault.kind == Kind.LOSE_REPLY) {
        fault.released.get();
      } else if (fault.kind != Kind.CUT_REPLY) {
        response
            .headers()
            .map()
            .forEach(
                (name, values) -> {
                  if (name.startsWith("x-clickhouse")) {
                    exchange.getResponseHeaders().put(name, values);
                  }
                });
        exchange.sendResponseHeaders(
            response.statusCode(), response.body().length == 0 ? -1 : response.body().length);
        exchange.getResponseBody().write(response.body());
      }
    }
  }

  private HttpResponse<byte[]> forward(HttpExchange exchange, String query, byte[] body)
      throws Exception {
    ClickHouse next = upstream.get(turns.getAndIncrement() % upstream.size());
    HttpRequest.Builder request =
        HttpRequest.newBuilder(
                URI.create("http://" + next.host() + ":" + next.port() + "/?" + query))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    exchange
        .getRequestHeaders()
        .forEach(
            (name, values) -> {
              if (name.matches("(?i)x-clickhouse.*|authorization")) {
                request.header(name, values.get(0));
              }
            });
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
  }
}
