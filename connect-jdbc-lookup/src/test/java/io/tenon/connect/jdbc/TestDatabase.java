package io.tenon.connect.jdbc;

import io.tenon.connect.localstack.Database;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.Postgres;
import io.tenon.connect.localstack.SinkRun;
import io.tenon.connect.localstack.Unchecked;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives each test an empty schema on the one server that the module's tests share. */
final class TestDatabase implements BeforeEachCallback, AfterEachCallback {
  static final Postgres SERVER = new LocalStack().postgres();

  private static final Database DATABASE = SERVER.createDatabase("tests");

  private final List<AutoCloseable> plugins = new ArrayList<>();

  @Override
  public void beforeEach(ExtensionContext context) {
    reset();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    closePlugins();
  }

  void reset() {
    SERVER.start();
    execute(
        "DROP SCHEMA IF EXISTS public, other CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA"
            + " public TO PUBLIC");
  }

  void closePlugins() {
    plugins.forEach(plugin -> Unchecked.run(plugin::close));
    plugins.clear();
  }

  Database client() {
    return DATABASE;
  }

  void execute(String sql) {
    DATABASE.execute(sql);
  }

  List<String> rows(String sql) {
    return DATABASE.rows(sql);
  }

  /** Makes a user with no privileges, and returns the options that log in as it. */
  String[] newUser(String name, String... moreOptions) {
    execute("CREATE USER " + name + " PASSWORD 'pw'");
    return Stream.concat(
            Stream.of("connection.user=" + name, "connection.password=pw"), Stream.of(moreOptions))
        .toArray(String[]::new);
  }

  /** The connection's options, and then each {@code name=value}. */
  Map<String, String> options(String... settings) {
    Map<String, String> options = new HashMap<>();
    options.put("connection.url", DATABASE.url());
    options.put("connection.user", Postgres.USER);
    options.put("connection.password", Postgres.PASSWORD);
    for (String setting : settings) {
      options.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    return options;
  }

  /** A sink with a dead-letter queue. */
  SinkRun sink(String... settings) {
    return closeLater(new SinkRun(new JdbcTableSinkTask(), options(settings), true));
  }

  SinkRun upsertSink(String... settings) {
    return sink(
        Stream.concat(Stream.of("insert.mode=upsert"), Stream.of(settings)).toArray(String[]::new));
  }

  SinkRun intolerantSink(String... settings) {
    return closeLater(new SinkRun(new JdbcTableSinkTask(), options(settings), false));
  }

  JdbcLookup<SinkRecord> lookup(String... settings) {
    JdbcLookup<SinkRecord> lookup = closeLater(new JdbcLookup<>());
    lookup.configure(options(settings));
    return lookup;
  }

  <T extends AutoCloseable> T closeLater(T plugin) {
    plugins.add(0, plugin);
    return plugin;
  }
}
