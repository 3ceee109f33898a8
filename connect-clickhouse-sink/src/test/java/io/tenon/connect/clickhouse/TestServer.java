package io.tenon.connect.clickhouse;

import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Unchecked;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives each test an empty database on the one server that the module's tests share. */
final class TestServer implements BeforeEachCallback, AfterEachCallback {
  static final LocalStack STACK = new LocalStack();
  static final ClickHouse SERVER = STACK.clickHouse();
  static final String UPSERT = "insert.mode=upsert";
  static final String EXACTLY_ONCE = "delivery.guarantee=exactly_once";
  static final String AT_LEAST_ONCE = "delivery.guarantee=at_least_once";
  static final String WINDOW = " SETTINGS non_replicated_deduplication_window = 100";

  private static final AtomicInteger DATABASES = new AtomicInteger();

  private final List<AutoCloseable> opened = new ArrayList<>();
  private final List<ClickHouse> servers;
  private String database;

  TestServer() {
    this(List.of(SERVER));
  }

  /** Each of the servers gets the database, and sinks and statements go to the first. */
  TestServer(List<ClickHouse> servers) {
    this.servers = servers;
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    open();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    close();
  }

  void open() {
    servers.forEach(ClickHouse::start);
    database = "db" + DATABASES.incrementAndGet();
    servers.forEach(server -> server.rows("default", "CREATE DATABASE " + database));
  }

  void close() {
    opened.forEach(each -> Unchecked.run(each::close));
    opened.clear();
    servers.forEach(ClickHouse::start);
    servers.forEach(server -> server.rows("default", "DROP DATABASE " + database + " SYNC"));
  }

  String database() {
    return database;
  }

  List<String> rows(String sql) {
    return servers.get(0).rows(database, sql);
  }

  void execute(String... statements) {
    Stream.of(statements).forEach(this::rows);
  }

  void executeOnAll(String... statements) {
    servers.forEach(server -> Stream.of(statements).forEach(sql -> server.rows(database, sql)));
  }

  /** Makes {@code t}, an ordinary MergeTree, which has no deduplication window. */
  void appendTable(String columns) {
    execute("CREATE TABLE t (" + columns + ") ENGINE = MergeTree ORDER BY tuple()");
  }

  /** Makes {@code t}, with the version and the flag after these columns. */
  void upsertTable(String columns, String clauses) {
    execute(
        "CREATE TABLE t ("
            + columns
            + ", _version UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(_version,"
            + " is_deleted) "
            + clauses);
  }

  void upsertTable() {
    upsertTable("id Int32, name String", "ORDER BY id");
  }

  List<String> live() {
    return rows("SELECT * EXCEPT (_version, is_deleted, _deleted) FROM t FINAL ORDER BY id");
  }

  List<String> all() {
    return rows("SELECT * FROM t ORDER BY 1");
  }

  /** The connection's options, and then each {@code name=value}. */
  Map<String, String> options(String... settings) {
    Map<String, String> options = new HashMap<>();
    Stream.concat(
            Stream.of(
                "hostname=" + SERVER.host(),
                "port=" + servers.get(0).port(),
                "username=" + ClickHouse.USER,
                "password=" + ClickHouse.PASSWORD,
                "database=" + database,
                "topics=t",
                "consumer.override.isolation.level=read_committed",
                "retry.backoff.ms=20",
                "retry.timeout.ms=30000"),
            Stream.of(settings))
        .map(setting -> setting.split("=", 2))
        .forEach(parts -> options.put(parts[0], parts[1]));
    return options;
  }

  /** A sink with a dead-letter queue. */
  SinkRun sink(String... settings) {
    return closeLater(new SinkRun(new ClickHouseTableSinkTask(), options(settings), true));
  }

  SinkRun intolerantSink(String... settings) {
    return closeLater(new SinkRun(new ClickHouseTableSinkTask(), options(settings), false));
  }

  /** The problems that submission finds, as {@code option: message}. */
  List<String> problems(String... settings) {
    return new ClickHouseTableSinkConnector()
        .validate(options(settings)).configValues().stream()
            .flatMap(
                value ->
                    value.errorMessages().stream()
                        .map(
                            message ->
                                message.startsWith(value.name())
                                    ? message
                                    : value.name() + ": " + message))
            .toList();
  }

  Gateway gateway() {
    return closeLater(new Gateway(null, servers.subList(0, 1)));
  }

  /** A gateway that gives each server a request in turn. */
  Gateway balancer() {
    return closeLater(new Gateway(null, servers));
  }

  /** A task of the connector {@code c}, which has a dead-letter queue. */
  SinkRun task(String... settings) {
    return sink(Stream.concat(Stream.of("name=c"), Stream.of(settings)).toArray(String[]::new));
  }

  /**
   * Stops a task once its insert of these records has met the fault. The caller may release the
   * fault later.
   */
  Gateway.Fault crash(Gateway.Kind kind, UnaryOperator<SinkRun> records, String... settings) {
    Gateway gateway = gateway();
    Gateway.Fault fault = gateway.on(Gateway.ROWS, kind);
    String[] all =
        Stream.concat(Stream.of(gateway.option(), "linger.ms=0"), Stream.of(settings))
            .toArray(String[]::new);
    SinkRun sink = records.apply(task(all)).put();
    fault.await();
    sink.close();
    return fault;
  }

  /** Adds a record with each of these values of {@code id}. */
  static SinkRun ids(SinkRun sink, int... ids) {
    IntStream.of(ids).forEach(id -> sink.add(null, "{'id':" + id + "}"));
    return sink;
  }

  <T extends AutoCloseable> T closeLater(T resource) {
    opened.add(0, resource);
    return resource;
  }
}
